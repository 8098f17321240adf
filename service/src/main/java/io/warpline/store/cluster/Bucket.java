package io.warpline.store.cluster;

import io.warpline.backend.NativeMemory;
import io.warpline.store.blob.BlobFiles;
import io.warpline.store.db.UnusableStorageException;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.defaultsmode.DefaultsMode;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.checksums.SdkChecksum;
import software.amazon.awssdk.core.checksums.RequestChecksumCalculation;
import software.amazon.awssdk.core.checksums.ResponseChecksumValidation;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.retry.RetryMode;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.http.urlconnection.UrlConnectionHttpClient;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.s3.LegacyMd5Plugin;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Error;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Keeps blobs as objects in an S3 bucket, under a prefix. An outage is thrown as a {@link Problem}. */
public final class Bucket implements BlobFiles {
    private static final long MIN_PART = 8 << 20;
    private static final int MAX_PARTS = 10_000;
    private static final int MAX_DELETES = 1000;
    private static final int RANGE_NOT_SATISFIABLE = 416;
    private static final Duration SOCKET_TIMEOUT = Duration.ofSeconds(20);
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(60);

    private final S3Client s3;
    private final String bucket;
    private final String prefix;
    private final OutageReporter outage;

    private Bucket(S3Client s3, String bucket, String prefix, OutageReporter outage) {
        this.s3 = s3;
        this.bucket = bucket;
        this.prefix = prefix;
        this.outage = outage;
    }

    /** Throws {@link UnusableStorageException} if the bucket cannot be reached with these settings. */
    public static Bucket open(Cluster.S3 settings) {
        S3Client s3 = client(settings);
        try {
            s3.listObjectsV2(list -> list.bucket(settings.name()).maxKeys(1));
            return new Bucket(s3, settings.name(), "", new OutageReporter("bucket"));
        } catch (SdkException failure) {
            s3.close();
            throw new UnusableStorageException(
                    "The bucket %s cannot be used (%s).".formatted(settings, OutageReporter.describe(failure)),
                    "Make it, and check warpline.cluster.bucket.*.");
        }
    }

    /** Every setting is given here, so the client reads no AWS profile and asks no metadata service. */
    private static S3Client client(Cluster.S3 settings) {
        return S3Client.builder()
                .httpClientBuilder(UrlConnectionHttpClient.builder().socketTimeout(SOCKET_TIMEOUT))
                .credentialsProvider(StaticCredentialsProvider.create(
                        AwsBasicCredentials.create(settings.accessKey(), settings.secretKey())))
                .region(Region.of(settings.region()))
                .defaultsMode(DefaultsMode.STANDARD)
                .endpointOverride(settings.endpoint())
                .forcePathStyle(settings.endpoint() != null)
                // Uploads carry Content-MD5, since not every store knows Amazon's newer checksums.
                .requestChecksumCalculation(RequestChecksumCalculation.WHEN_REQUIRED)
                .responseChecksumValidation(ResponseChecksumValidation.WHEN_REQUIRED)
                .addPlugin(LegacyMd5Plugin.create())
                .overrideConfiguration(client -> client.defaultProfileFile(
                                ProfileFile.aggregator().build())
                        .retryStrategy(RetryMode.STANDARD)
                        .apiCallTimeout(CALL_TIMEOUT))
                .build();
    }

    /** The objects whose keys begin with {@code prefix}. The two share one client, which closing either closes. */
    public Bucket under(String prefix) {
        return new Bucket(s3, bucket, prefix, outage);
    }

    /** The names of the objects in a folder, without the folder's. */
    public List<String> list(String folder) {
        String start = key(folder);
        return call(() -> s3.listObjectsV2Paginator(list -> list.bucket(bucket).prefix(start)).contents().stream()
                .map(object -> object.key().substring(start.length()))
                .toList());
    }

    void put(String path, String text) {
        byte[] content = text.getBytes(StandardCharsets.UTF_8);
        try (Upload upload = new Upload(path, content.length)) {
            upload.write(ByteBuffer.wrap(content));
            upload.sync();
        }
    }

    private String key(String path) {
        return prefix + path;
    }

    @Override
    public Output create(String path, long bytes) {
        return new Upload(path, bytes);
    }

    @Override
    public Input open(String path) {
        return (position, into) -> download(path, position, into);
    }

    private void download(String path, long position, ByteBuffer into) throws IOException {
        int length = into.remaining();
        GetObjectRequest range = GetObjectRequest.builder()
                .bucket(bucket)
                .key(key(path))
                .range("bytes=" + position + "-" + (position + length - 1))
                .build();
        try {
            // A short object is damage. A reply that breaks off is not, and is asked for again.
            boolean whole = s3.getObject(range, (reply, body) -> {
                if (reply.contentLength() < length) {
                    return false;
                }
                fill(into.duplicate(), Channels.newChannel(body));
                return true;
            });
            outage.succeeded();
            if (!whole) {
                throw new EOFException();
            }
            into.position(into.limit());
        } catch (NoSuchKeyException missing) {
            throw new NoSuchFileException(path);
        } catch (SdkException failure) {
            if (failure instanceof S3Exception refusal && refusal.statusCode() == RANGE_NOT_SATISFIABLE) {
                throw new EOFException();
            }
            throw outage.failed(failure);
        }
    }

    private static void fill(ByteBuffer into, ReadableByteChannel body) {
        try {
            while (into.hasRemaining()) {
                if (body.read(into) < 0) {
                    throw new EOFException();
                }
            }
        } catch (IOException failure) {
            throw RetryableException.create("the reply broke off", failure);
        }
    }

    @Override
    public void remove(List<String> paths) {
        for (List<String> batch :
                paths.stream().gather(Gatherers.windowFixed(MAX_DELETES)).toList()) {
            List<ObjectIdentifier> keys = batch.stream()
                    .map(path -> ObjectIdentifier.builder().key(key(path)).build())
                    .toList();
            List<S3Error> errors = call(() -> s3.deleteObjects(request -> request.bucket(bucket)
                            .delete(delete -> delete.objects(keys).quiet(true))))
                    .errors();
            if (!errors.isEmpty()) {
                throw outage.failed(new IOException("the bucket did not remove " + errors.getFirst()));
            }
        }
    }

    @Override
    public long freeBytes() {
        return Long.MAX_VALUE;
    }

    @Override
    public boolean isDiskFull(IOException failure) {
        return false;
    }

    @Override
    public void close() {
        s3.close();
    }

    private <T> T call(Supplier<T> request) {
        try {
            T reply = request.get();
            outage.succeeded();
            return reply;
        } catch (SdkException failure) {
            throw outage.failed(failure);
        }
    }

    /** The size of one part of an upload. */
    @Override
    public long bufferBytesFor(long blobBytes) {
        return Math.min(blobBytes, Math.max(MIN_PART, Math.ceilDiv(blobBytes, MAX_PARTS)));
    }

    /** Holds one part at a time, so that a failed request can be sent again. A blob of one part is one request. */
    private final class Upload implements Output {
        private final String key;
        private final MemorySegment memory;
        private final ByteBuffer part;
        private final List<CompletedPart> sent = new ArrayList<>();
        private @Nullable String unfinished;

        Upload(String path, long bytes) {
            this.key = key(path);
            this.memory = NativeMemory.allocate(bufferBytesFor(bytes));
            this.part = memory.asByteBuffer();
        }

        @Override
        public void write(ByteBuffer bytes) {
            while (bytes.hasRemaining()) {
                if (!part.hasRemaining()) {
                    sendPart();
                }
                int step = Math.min(bytes.remaining(), part.remaining());
                part.put(bytes.slice(bytes.position(), step));
                bytes.position(bytes.position() + step);
            }
        }

        private void sendPart() {
            if (unfinished == null) {
                unfinished = call(() -> s3.createMultipartUpload(
                                start -> start.bucket(bucket).key(key)))
                        .uploadId();
            }
            int number = sent.size() + 1;
            String tag = call(() -> s3.uploadPart(
                            put -> put.bucket(bucket)
                                    .key(key)
                                    .uploadId(unfinished)
                                    .partNumber(number)
                                    .contentMD5(md5()),
                            body()))
                    .eTag();
            sent.add(CompletedPart.builder().partNumber(number).eTag(tag).build());
            part.clear();
        }

        /** The store checks the part against this. Over HTTPS the signature does not cover the body. */
        private String md5() {
            SdkChecksum md5 = SdkChecksum.forAlgorithm(DefaultChecksumAlgorithm.MD5);
            md5.update(part.slice(0, part.position()));
            return Base64.getEncoder().encodeToString(md5.getChecksumBytes());
        }

        private RequestBody body() {
            return RequestBody.fromContentProvider(
                    () -> DefaultDataBufferFactory.sharedInstance
                            .wrap(part.slice(0, part.position()))
                            .asInputStream(),
                    part.position(),
                    "application/octet-stream");
        }

        @Override
        public void sync() {
            if (unfinished == null) {
                call(() -> s3.putObject(put -> put.bucket(bucket).key(key).contentMD5(md5()), body()));
                return;
            }
            sendPart();
            call(() -> s3.completeMultipartUpload(
                    end -> end.bucket(bucket).key(key).uploadId(unfinished).multipartUpload(all -> all.parts(sent))));
            unfinished = null;
        }

        @Override
        public void close() {
            NativeMemory.free(memory);
            if (unfinished != null) {
                call(() -> s3.abortMultipartUpload(
                        abort -> abort.bucket(bucket).key(key).uploadId(unfinished)));
            }
        }
    }
}
