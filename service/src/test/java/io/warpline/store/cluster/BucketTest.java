package io.warpline.store.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.warpline.store.blob.BlobFiles;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.DigestUtils;

/** What the bucket's client sends, as a stand-in for S3 sees it. */
class BucketTest {
    private static final int PART_BYTES = 8 << 20;

    private final List<String> checksums = new CopyOnWriteArrayList<>();

    @ParameterizedTest
    @ValueSource(ints = {100, PART_BYTES + 100})
    void everyUploadCarriesTheChecksumOfItsBytes(int size) throws IOException {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        HttpServer store = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        store.createContext("/", this::answer);
        store.start();
        URI endpoint = URI.create("http://127.0.0.1:" + store.getAddress().getPort());
        try (Bucket bucket = Bucket.open(new Cluster.S3("bucket", endpoint, "us-east-1", "key", "secret"));
                BlobFiles.Output upload = bucket.create("blob", size)) {
            upload.write(ByteBuffer.wrap(content));
            upload.sync();
        } finally {
            store.stop(0);
        }

        List<String> expected = new ArrayList<>();
        for (int start = 0; start < size; start += PART_BYTES) {
            byte[] part = Arrays.copyOfRange(content, start, Math.min(size, start + PART_BYTES));
            expected.add(Base64.getEncoder().encodeToString(DigestUtils.md5Digest(part)));
        }
        assertThat(checksums).isEqualTo(expected);
    }

    private void answer(HttpExchange exchange) throws IOException {
        try (exchange) {
            exchange.getRequestBody().transferTo(OutputStream.nullOutputStream());
            if (exchange.getRequestMethod().equals("PUT")) {
                checksums.add(exchange.getRequestHeaders().getFirst("Content-MD5"));
            }
            byte[] reply = "<Result><UploadId>1</UploadId></Result>".getBytes(UTF_8);
            exchange.sendResponseHeaders(200, reply.length);
            exchange.getResponseBody().write(reply);
        }
    }
}
