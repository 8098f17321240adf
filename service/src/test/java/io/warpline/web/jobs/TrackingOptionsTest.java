package io.warpline.web.jobs;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.LogLines;
import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** How the options {@code name}, {@code after} and {@code webhook} are sent, shown and refused. */
class TrackingOptionsTest {
    private static final Client CLIENT = Service.shared().client();
    private static final String[] LATER = {"Prefer", "respond-async"};
    private static final String JOB = "{'steps': [{'id': 'y', 'op': 'abs', 'x': -1}]}";

    @Test
    void aNameIsShownAndSearched() {
        assertThat(CLIENT.post("/v1/ops/abs?name=2024", "[1]")
                        .json()
                        .get("name")
                        .asString())
                .isEqualTo("2024");
        assertThat(CLIENT.postParts("/v1/jobs", new Part("job", JOB), new Part("name", "a, b"))
                        .json()
                        .get("name")
                        .asString())
                .isEqualTo("a, b");

        JsonNode accepted = CLIENT.post("/v1/ops/abs", "{'x': 1, 'name': 'Tracked nightly'}", LATER)
                .expect(202)
                .json();

        assertThat(accepted.get("name").asString()).isEqualTo("Tracked nightly");
        assertThat(CLIENT.get("/v1/jobs?name=tracked+NIGHT").json().get("jobs").findValues("id"))
                .containsExactly(accepted.get("id"));
        CLIENT.get("/v1/jobs?name=").expect(200);
        CLIENT.get("/v1/jobs?name=a%00b").problem(422, "invalid_argument", "name");
    }

    @Test
    void aNameIsLoggedAndCannotPassForAnotherField() {
        try (LogLines log = new LogLines()) {
            CLIENT.post("/v1/ops/add", "{'a': [1, 2], 'b': [1, 2, 3], 'name': 'x tenant=other'}")
                    .expect(422);
            String id = CLIENT.post("/v1/ops/abs?name=logged-1", "[1]", LATER).header("Warpline-Job");

            assertThat(log.with("tenant=other", 1))
                    .containsExactly(
                            "Failed POST /v1/ops/add tenant=default name=\"x tenant=other\" code=shape_mismatch");
            assertThat(log.with(id, 1))
                    .containsExactly("Background job succeeded tenant=default job=" + id + " name=logged-1");
        }
    }

    @Test
    void afterIsOneIdOrAListAndARetryGetsTheFirstAnswer() {
        String first = CLIENT.post("/v1/jobs", JOB, LATER).header("Warpline-Job");
        String second = CLIENT.post("/v1/ops/abs", "{'x': 1, 'after': '" + first + "'}", LATER)
                .expect(202)
                .header("Warpline-Job");
        String[] keyed = {"Prefer", "respond-async", "Idempotency-Key", "after " + first};
        Reply third = CLIENT.post("/v1/jobs?after=" + first + "," + second, JOB, keyed)
                .expect(202);

        JsonNode done = CLIENT.get(third.header("Location") + "?wait=60").json();
        assertThat(done.get("status").asString()).isEqualTo("succeeded");
        assertThat(done.get("after").valueStream().map(JsonNode::asString)).containsExactly(first, second);
        assertThat(CLIENT.post("/v1/jobs?after=" + first + "," + second, JOB, keyed)
                        .text())
                .isEqualTo(third.text());
        CLIENT.post("/v1/jobs?after=" + first, JOB, keyed).problem(422, "idempotency_key_reused");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            'name': ''                             | 1 to 128 characters
            'name': 'two\\nlines'                   | no control characters
            'after': ['nothing']                   | no background job
            'after': [1]                           | ids of background jobs
            'webhook': 'https://hooks.example/end' | warpline.webhooks.hosts
            """)
    void aBadOptionIsRefusedInADryRunToo(String option, String phrase) {
        String call = "{'x': 1, " + option + "}";
        CLIENT.post("/v1/ops/abs", call, LATER).problem(422, "invalid_argument", phrase);
        CLIENT.post("/v1/ops/abs?dryRun", call, LATER).problem(422, "invalid_argument", phrase);
        CLIENT.post("/v1/ops/abs?dryRun", call).problem(422, "invalid_argument", phrase);
    }

    @Test
    void aDryRunWithAfterLeavesConditionsUnchecked() {
        String first = CLIENT.post("/v1/jobs", JOB, LATER).header("Warpline-Job");
        String call = "{'x': 1, 'store': {'name': 'yet-to-be-made', 'ifMatch': '*'}}";

        CLIENT.post("/v1/ops/abs?dryRun&after=" + first, call, LATER).expect(200);
        CLIENT.post("/v1/ops/abs?dryRun", call, LATER).expect(412);
    }

    @Test
    void aWaitingCallAndAProgramsDocumentRefuseWhatTheyCannotHonour() {
        CLIENT.post("/v1/ops/abs?webhook=https://hooks.example", "[1]")
                .problem(422, "invalid_argument", "respond-async");
        CLIENT.postParts("/v1/jobs", new Part("job", JOB), new Part("after", "['ID']"))
                .problem(422, "invalid_argument", "respond-async");
        CLIENT.send("PUT", "/v1/programs/tracked?after=ID", Client.json(JOB)).problem(422, "invalid_argument", "after");
    }
}
