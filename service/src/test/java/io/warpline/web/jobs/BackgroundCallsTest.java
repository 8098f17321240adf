package io.warpline.web.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.format.Format;
import io.warpline.web.Client;
import io.warpline.web.LongJob;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import tools.jackson.databind.JsonNode;

/** Background jobs, as a client uses them. */
class BackgroundCallsTest {
    private static final Service SERVICE = Service.start("--warpline.jobs.shutdown-grace=0s");

    /** Many seconds of work for a CPU. */
    private static final String LONG_JOB = LongJob.document(900, "");

    private final Client client = SERVICE.client();

    @AfterAll
    static void stop() {
        SERVICE.close();
    }

    private String submit(String path, String body) {
        return client.post(path, body, "Prefer", "respond-async").expect(202).header("Location");
    }

    private JsonNode finish(String job) {
        return client.get(job + "?wait=60").expect(200).json();
    }

    private Reply delete(String path) {
        return client.send("DELETE", path, new byte[0]);
    }

    @Test
    void aClientHandsOverAJobAndCollectsItsResultAfterARestart() {
        String job = submit("/v1/jobs", """
                {'inputs': {'x': {'dtype': 'int32', 'data': [1, 2]}},
                 'steps': [{'id': 'small', 'op': 'add', 'a': 'x', 'b': 1},
                           {'id': 'large', 'op': 'arange', 'stop': 2000, 'dtype': 'int16'}],
                 'outputs': ['small', 'large'], 'store': {'small': 'kept'}}""");
        SERVICE.restart();

        JsonNode done = finish(job);
        assertThat(done.get("status").asString()).isEqualTo("succeeded");
        assertThat(done.get("progress")).hasToString("{\"done\":2,\"total\":2}");
        assertThat(done.at("/outputs/small/data")).hasToString("[2,3]");
        assertThat(done.at("/outputs/large").has("data")).isFalse();
        assertThat(client.get(done.at("/outputs/large/href").asString()).json().at("/data/1999"))
                .hasToString("1999");
        assertThat(client.get("/v1/tensors/kept").header("ETag"))
                .contains(done.at("/stored/kept/version").toString());
        client.get(job + "/outputs?format=npy").problem(406, "not_acceptable");
        client.get(job + "/outputs/none").problem(404, "not_found");
        client.post(job + "/cancel", "").problem(409, "conflict", "succeeded");

        delete(job).expect(204);
        client.get(job).problem(404, "not_found");
        client.get(job + "/outputs").problem(404, "not_found");
    }

    @ParameterizedTest
    @EnumSource(
            value = Format.class,
            names = {"JSON", "ARROW", "PARQUET"},
            mode = EnumSource.Mode.EXCLUDE)
    void outputsComeInEveryFormatAsAWaitingCallGivesThem(Format format) {
        String body = "{'a': {'dtype': 'float16', 'data': [[1, 2]]}, 'b': 0.1}";
        String job = submit("/v1/ops/add", body);
        finish(job);
        byte[] expected = client.post("/v1/ops/add?format=" + format, body).body();
        assertThat(client.get(job + "/outputs?format=" + format).expect(200).body())
                .isEqualTo(expected);
        assertThat(client.get(job + "/outputs/result", "Accept", format.mediaType())
                        .body())
                .isEqualTo(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            respond-async | 202
            wait=10, Respond-Async; x=1 | 202
            return=minimal | 200
            respond-asynchronously | 200
            """)
    void onlyThePreferenceForLaterIsHeeded(String prefer, int status) {
        client.post("/v1/ops/abs", "[-1]", "Prefer", prefer).expect(status);
    }

    @Test
    void aJobIsCheckedBeforeItIsAcceptedAndBadDataFailsItLater() {
        client.post("/v1/ops/add", "{'a': [1, 2], 'b': [1, 2, 3]}", "Prefer", "respond-async")
                .problem(422, "shape_mismatch");

        client.send("PUT", "/v1/tensors/five?defaultDtype=int64", Client.json("[5]"));
        String job = submit("/v1/ops/take?store=never", "{'x': [1, 2], 'indices': 'five'}");
        JsonNode failed = finish(job);
        assertThat(failed.get("status").asString()).isEqualTo("failed");
        assertThat(failed.get("error"))
                .isEqualTo(client.post("/v1/ops/take", "{'x': [1, 2], 'indices': 'five'}")
                        .json());
        client.get(job + "/outputs").problem(409, "conflict", "failed");
        client.get("/v1/tensors/never").expect(404);
    }

    @Test
    void aLongJobShowsItsProgressAndIsCancelled() {
        String job = submit("/v1/jobs", LONG_JOB);
        JsonNode seen;
        do {
            seen = client.get(job + "?wait=0.05").json();
        } while (seen.at("/progress/done").asInt() < 2
                || seen.get("status").asString().equals("queued"));
        assertThat(seen.get("status").asString()).isEqualTo("running");
        client.get(job + "/outputs").problem(409, "conflict", "running");
        delete(job).problem(409, "conflict", "cancel it first");

        assertThat(client.post(job + "/cancel", "").json().get("status").asString())
                .isEqualTo("cancelled");
        client.post(job + "/cancel", "").expect(200);
        assertThat(client.get("/v1/jobs?status=cancelled").json().findValuesAsString("id"))
                .contains(seen.get("id").asString());
    }

    @Test
    void aJobThatRunsOutOfTimeStoresNothing() {
        JsonNode job = finish(submit("/v1/jobs?timeout=0.3", LongJob.document(900, ", 'store': {'sum': 'late'}")));
        assertThat(job.at("/error/status").asInt()).isEqualTo(504);
        client.get("/v1/tensors/late").expect(404);
    }

    @Test
    void aSubmissionThatIsSentAgainGetsTheFirstAnswer() {
        String[] headers = {"Prefer", "respond-async", "Idempotency-Key", "job-1"};
        client.send("PUT", "/v1/tensors/gone", Client.json("[1]"));
        Reply first = client.post("/v1/ops/add?a=gone", Client.npy("int8", "[1]"), headers);
        delete("/v1/tensors/gone").expect(204);
        SERVICE.restart();

        Reply again = client.post("/v1/ops/add?a=gone", Client.npy("int8", "[1]"), headers);
        assertThat(again.expect(202).text()).isEqualTo(first.text());
        assertThat(finish(again.header("Location")).at("/outputs/result/data")).hasToString("[2.0]");
        client.post("/v1/ops/add?a=gone", Client.npy("int8", "[2]"), headers).problem(422, "idempotency_key_reused");
    }

    @Test
    void theListIsNewestFirstInPages() {
        List<String> jobs = List.of(submit("/v1/ops/abs", "1"), submit("/v1/ops/abs", "2"), submit("/v1/ops/abs", "3"));
        JsonNode page = client.get("/v1/jobs?limit=2").json();
        assertThat(page.findValuesAsString("id").stream().map(id -> "/v1/jobs/" + id))
                .containsExactly(jobs.get(2), jobs.get(1));
        page = client.get("/v1/jobs?limit=1&cursor=" + page.get("nextCursor").asString())
                .json();
        assertThat("/v1/jobs/" + page.at("/jobs/0/id").asString()).isEqualTo(jobs.get(0));
        client.get("/v1/jobs?status=done").problem(422, "invalid_argument", "succeeded");
        client.get("/v1/jobs?limit=0").problem(422, "invalid_argument", "1 to 1000");
    }
}
