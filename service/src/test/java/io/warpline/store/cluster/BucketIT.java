package io.warpline.store.cluster;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.BlobFiles;
import io.warpline.store.blob.NotRemovedException;
import io.warpline.store.cluster.MockStore.Answer;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.util.DigestUtils;

/** What the bucket's client sends, and what it makes of refusals, with a stand-in for S3. */
class BucketIT {
    private static final int PART_BYTES = 8 << 20;

    @AutoClose
    private MockStore store;

    @AutoClose
    private Bucket bucket;

    @BeforeEach
    void open() throws IOException {
        store = new MockStore();
        bucket = store.open().under("cluster/");
    }

    @ParameterizedTest
    @ValueSource(ints = {100, PART_BYTES + 100})
    void everyUploadCarriesTheChecksumOfItsBytes(int size) throws IOException {
        byte[] content = new byte[size];
        new Random(size).nextBytes(content);
        try (BlobFiles.Output upload = bucket.create("blob", size)) {
            upload.write(ByteBuffer.wrap(content));
            upload.sync();
        }

        List<String> expected = new ArrayList<>();
        for (int start = 0; start < size; start += PART_BYTES) {
            byte[] part = Arrays.copyOfRange(content, start, Math.min(size, start + PART_BYTES));
            expected.add(Base64.getEncoder().encodeToString(DigestUtils.md5Digest(part)));
        }
        assertThat(store.requests)
                .filteredOn(request -> request.method().equals("PUT"))
                .map(request -> request.headers().getFirst("Content-MD5"))
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource({
        "403, AccessDenied, STORAGE_REFUSED",
        "301, PermanentRedirect, STORAGE_REFUSED",
        "404, NoSuchBucket, STORAGE_REFUSED",
        "500, InternalError, STORAGE_UNAVAILABLE"
    })
    void onlyAPassingFailureAsksForARetry(int status, String error, Code expected) {
        store.answers = _ -> Answer.error(status, error);

        assertThatThrownBy(() -> bucket.put("blob", "text"))
                .isInstanceOfSatisfying(
                        Problem.class, problem -> assertThat(problem.code()).isEqualTo(expected));
    }

    /** The pauses after four refusals add up to over 3 s. */
    @Test
    void anUploadOutlastsASlowDown() {
        AtomicInteger tries = new AtomicInteger();
        store.answers = _ -> tries.incrementAndGet() <= 4 ? Answer.error(503, "SlowDown") : Answer.OK;
        long start = System.nanoTime();

        bucket.put("blob", "text");

        assertThat(System.nanoTime() - start).isGreaterThan(3_000_000_000L);
    }

    @ParameterizedTest
    @CsvSource({"PUT, s3:PutObject", "GET, s3:GetObject", "DELETE, s3:DeleteObject"})
    void theStartNamesARightThatIsMissing(String method, String right) {
        bucket.requireRights();
        store.answers = request -> request.method().equals(method) ? Answer.error(403, "AccessDenied") : Answer.OK;

        assertThatThrownBy(bucket::requireRights).hasMessageContainingAll(right, "AccessDenied");
    }

    @Test
    void theStartNamesTheBucketsRealRegion() {
        store.answers = _ -> Answer.error(301, "PermanentRedirect");

        assertThatThrownBy(store::open).hasMessageContaining("bucket.region to eu-west-1");
    }

    @Test
    void aBatchOfDeletesNamesTheKeysThatStay() {
        store.answers = _ -> new Answer(
                200, "<DeleteResult><Error><Key>cluster/b</Key><Code>AccessDenied</Code></Error></DeleteResult>");

        assertThatThrownBy(() -> bucket.remove(List.of("a", "b", "c")))
                .isInstanceOfSatisfying(
                        NotRemovedException.class,
                        some -> assertThat(some.paths()).containsExactly("b"));
    }

    @ParameterizedTest
    @CsvSource({"400, InvalidRequest", "501, NotImplemented"})
    void aStoreThatRefusesBatchesHasItsObjectsDeletedOneByOne(int status, String error) {
        store.answers = request -> {
            if (request.isBatchDelete()) {
                return Answer.error(status, error);
            }
            return request.uri().getPath().endsWith("/b") ? Answer.error(403, "AccessDenied") : Answer.OK;
        };

        assertThatThrownBy(() -> bucket.remove(List.of("a", "b", "c")))
                .isInstanceOfSatisfying(
                        NotRemovedException.class,
                        some -> assertThat(some.paths()).containsExactly("b"));
        assertThat(store.requests)
                .filteredOn(request -> request.method().equals("DELETE"))
                .map(request -> request.uri().getPath())
                .containsExactly("/bucket/cluster/a", "/bucket/cluster/b", "/bucket/cluster/c");
    }
}
