package io.warpline.store.cluster;

import io.warpline.backend.NativeMemory;
import io.warpline.problem.Problem;
import io.warpline.store.blob.BlobFiles;
import io.warpline.store.blob.NotRemovedException;
import io.warpline.store.db.UnusableStorageException;
import java.io.EOFException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.ReadableByteChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.NoSuchFileException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Gatherers;
import org.jspecify.annotations.Nullable;
import org.springframework.core.io.buffer.DefaultDataBufferFactory;
import software.amazon.awssdk.checksums.DefaultChecksumAlgorithm;
import software.amazon.awssdk.checksums.SdkChecksum;
import software.amazon.awssdk.core.exception.RetryableException;
import software.amazon.awssdk.core.exception.SdkException;
import software.amazon.awssdk.core.sync.RequestBody;
import software.amazon.awssdk.services.s3.S3Client;
import software.amazon.awssdk.services.s3.model.CompletedPart;
import software.amazon.awssdk.services.s3.model.GetObjectRequest;
import software.amazon.awssdk.services.s3.model.NoSuchKeyException;
import software.amazon.awssdk.services.s3.model.ObjectIdentifier;
import software.amazon.awssdk.services.s3.model.S3Exception;

/** Keeps blobs as objects in an S3 bucket, under a prefix. An outage is thrown as a {@link Problem}. */
public final class Bucket implements BlobFiles {
    private static final long MIN_PART = 8 << 20;
    private static final int MAX_PARTS = 10_000;
    private static final int MAX_DELETES = 1000;
    private static final int BAD_REQUEST = 400;
    private static final int RANGE_NOT_SATISFIABLE = 416;
    private static final int NOT_IMPLEMENTED = 501;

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
        S3Client s3 = BucketClient.of(settings);
        try {
            s3.listObjectsV2(list -> list.bucket(settings.name()).maxKeys(1));
            return new Bucket(s3, settings.name(), "", new OutageReporter("bucket"));
        } catch (SdkException failure) {
            s3.close();
            throw new UnusableStorageException(
                    "The bucket %s cannot be used (%s).".formatted(settings, OutageReporter.describe(failure)),
                    BucketClient.remedy(settings, failure));
        }
    }

    /**
     * Puts, gets and deletes a small object, so that a missing right stops the start, and not a later write or sweep.
     *
     * @throws UnusableStorageException naming the right that is missing
     */
    public void requireRights() {
        String probe = key("owners/probe-" + UUID.randomUUID());
        require("PutObject", () -> s3.putObject(put -> put.bucket(bucket).key(probe), RequestBody.fromString("probe")));
        try {
            require(
                    "GetObject",
                    () -> s3.getObjectAsBytes(get -> get.bucket(bucket).key(probe)));
        } finally {
            require(
                    "DeleteObject",
                    () -> s3.deleteObject(delete -> delete.bucket(bucket).key(probe)));
        }
    }

    private void require(String action, Runnable request) {
        try {
            request.run();
        } catch (SdkException failure) {
            throw new UnusableStorageException(
                    "The bucket %s failed a trial of s3:%s (%s)."
                            .formatted(bucket, action, OutageReporter.describe(failure)),
                    "Let the service list the bucket, and get, put and delete its objects.");
        }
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
            throw report(failure);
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
    public void remove(List<String> paths) throws NotRemovedException {
        Map<String, String> refused = new LinkedHashMap<>();
        for (List<String> batch :
                paths.stream().gather(Gatherers.windowFixed(MAX_DELETES)).toList()) {
            refused.putAll(call(() -> removeBatch(batch)));
        }
        if (!refused.isEmpty()) {
            throw new NotRemovedException(refused);
        }
    }

    /** Gives the reason for each object that stays. */
    private Map<String, String> removeBatch(List<String> paths) {
        List<ObjectIdentifier> keys = paths.stream()
                .map(path -> ObjectIdentifier.builder().key(key(path)).build())
                .toList();
        try {
            return s3
                    .deleteObjects(request -> request.bucket(bucket)
                            .delete(delete -> delete.objects(keys).quiet(true)))
                    .errors()
                    .stream()
                    .collect(Collectors.toMap(
                            error -> error.key().substring(prefix.length()), error -> String.valueOf(error.code())));
        } catch (S3Exception refusal) {
            // Some stores lack this call, and some refuse the CRC that the client always adds to it.
            if (refusal.statusCode() == BAD_REQUEST || refusal.statusCode() == NOT_IMPLEMENTED) {
                return removeSingly(paths);
            }
            throw refusal;
        }
    }

    private Map<String, String> removeSingly(List<String> paths) {
        Map<String, String> refused = new LinkedHashMap<>();
        for (String path : paths) {
            try {
                s3.deleteObject(delete -> delete.bucket(bucket).key(key(path)));
            } catch (NoSuchKeyException _) {
                // Amazon answers 204 for an object that is already gone, and some other stores 404.
            } catch (S3Exception refusal) {
                if (!BucketClient.isLasting(refusal)) {
                    throw refusal;
                }
                refused.put(path, String.valueOf(refusal.awsErrorDetails().errorCode()));
            }
        }
        return refused;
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
            throw report(failure);
        }
    }

    Problem report(Exception failure) {
        return BucketClient.isLasting(failure) ? outage.refused(failure) : outage.failed(failure);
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
