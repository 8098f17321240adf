package io.warpline.web.http;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.memory.HostMemory;
import io.warpline.web.Client;
import io.warpline.web.Connection;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import java.util.zip.GZIPOutputStream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Clients that send too much, stall or leave, against a service with small limits. */
class BodyLimitsTest {
    private static final String RAW_UPLOAD = """
            POST /v1/ops/max HTTP/1.1
            Host: localhost
            Warpline-Dtype: uint8
            Warpline-Shape: %1$d
            Content-Length: %1$d
            """;

    private static Service service;

    @BeforeAll
    static void start() {
        service = Service.start(
                "--warpline.limits.body-size=1MB",
                "--warpline.host-memory=1536KB",
                "--server.tomcat.connection-timeout=2s");
    }

    @AfterAll
    static void stop() {
        service.close();
    }

    @AfterEach
    void memoryIsGivenBack() {
        await().until(() -> service.bean(HostMemory.class).usedBytes() == 0);
    }

    @Test
    void aBodyThatCrawlsIsEndedThoughItNeverPausesForLong() throws IOException {
        try (var connection = new Connection(service)) {
            connection.write(RAW_UPLOAD.formatted(1000) + "\n");
            await().pollInterval(Duration.ofMillis(300)).until(() -> {
                boolean ended = connection.hasReplyBegun();
                connection.write(new byte[ended ? 0 : 1]);
                return ended;
            });
            connection.read().problem(408, "body_timeout", "too slowly");
        }
    }

    @Test
    void aBodyThatKeepsTheMinimumRateMayTakeLongerThanAPause() throws IOException, InterruptedException {
        try (var connection = new Connection(service)) {
            connection.write(RAW_UPLOAD.formatted(15 * 16_000) + "\n");
            for (int part = 0; part < 15; part++) {
                Thread.sleep(200);
                connection.write(new byte[16_000]);
            }
            connection.read().expect(200);
        }
    }

    @Test
    void aClientThatWritesAllBeforeItReadsSeesTheLimit() throws IOException {
        try (var connection = new Connection(service)) {
            connection.write(RAW_UPLOAD.formatted(20 << 20) + "\n").write(new byte[20 << 20]);
            connection.read().problem(413, "too_large", "20971520", "1048576");
        }
    }

    @Test
    void aClientThatAsksFirstUploadsNothing() throws IOException {
        try (var connection = new Connection(service)) {
            connection
                    .write(RAW_UPLOAD.formatted(20 << 20) + "Expect: 100-continue\n\n")
                    .read()
                    .problem(413, "too_large");
        }
    }

    @Test
    void theLimitCountsInflatedBytes() throws IOException {
        var body = new ByteArrayOutputStream();
        try (var gzip = new GZIPOutputStream(body)) {
            gzip.write(Client.json("[" + " ".repeat(20 << 20)));
        }
        service.client()
                .post("/v1/ops/sum", body.toByteArray(), "Content-Encoding", "gzip")
                .problem(413, "too_large", "1048576");
    }

    @Test
    void aBodyThatStallsTimesOut() throws IOException {
        try (var connection = new Connection(service)) {
            connection.write(RAW_UPLOAD.formatted(1000) + "\nabc").read().problem(408, "body_timeout", "stalled");
        }
    }

    @Test
    void aClientIsToldToRetryWhileAnotherHoldsTheMemory() throws IOException {
        String[] raw = {"Warpline-Dtype", "uint8", "Warpline-Shape", "1000000"};
        try (var holder = new Connection(service)) {
            holder.write(RAW_UPLOAD.formatted(1_000_000) + "\n").write(new byte[100]);
            await().until(() -> service.bean(HostMemory.class).usedBytes() > 0);

            Reply refused = service.client().post("/v1/ops/max", new byte[1_000_000], raw);
            refused.problem(429, "memory_full");
            assertThat(refused.header("Retry-After")).isEqualTo("1");
        }
        memoryIsGivenBack();
        assertThat(service.client()
                        .post("/v1/ops/max", new byte[1_000_000], raw)
                        .result())
                .isEqualTo("uint8 0");
    }
}
