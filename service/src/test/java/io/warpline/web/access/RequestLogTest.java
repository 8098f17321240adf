package io.warpline.web.access;

import static io.warpline.web.Client.json;
import static org.assertj.core.api.Assertions.assertThat;

import io.micrometer.tracing.Tracer;
import io.opentelemetry.api.OpenTelemetry;
import io.warpline.LogLines;
import io.warpline.web.Client;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The log of a service that exports no spans. */
class RequestLogTest {
    private static final String TRACE = "4bf92f3577b34da6a3ce929d0e0e4736";
    private static final String TRACEPARENT = "00-" + TRACE + "-00f067aa0ba902b7-01";
    private static final String OUT_OF_RANGE = "{'x': [424242.5], 'dtype': 'int8'}";

    private final Client client = Service.shared().client();

    @AutoClose
    private final LogLines log = new LogLines();

    @Test
    void withNoEndpointNothingOfTracingIsStarted() {
        assertThat(Service.shared().beans().getBeanNamesForType(OpenTelemetry.class))
                .isEmpty();
        assertThat(Service.shared().beans().getBeanNamesForType(Tracer.class)).isEmpty();
    }

    @Test
    void aFailedJobHasOneLineWithNoneOfItsData() {
        client.post("/v1/ops/abs", "{'x': 1}", "traceparent", TRACEPARENT).expect(200);
        client.get("/v1/tensors/none", "traceparent", TRACEPARENT).expect(404);
        Reply failed = client.post("/v1/ops/astype", OUT_OF_RANGE, "traceparent", TRACEPARENT);

        assertThat(log.with(TRACE, 1))
                .containsExactly("Failed POST /v1/ops/astype tenant=default job=%s code=invalid_data trace_id=%s"
                        .formatted(failed.header("Warpline-Job"), TRACE));
    }

    @Test
    void aMalformedTraceparentIsPassedOver() {
        client.post("/v1/ops/negative", "{}", "traceparent", "00-tenant=other-01")
                .expect(422);

        assertThat(log.with("negative", 1))
                .containsExactly("Failed POST /v1/ops/negative tenant=default code=invalid_argument");
    }

    @Test
    void aBackgroundJobEndsInTheTraceThatSubmittedIt() {
        String id = client.post("/v1/ops/astype", OUT_OF_RANGE, "traceparent", TRACEPARENT, "Prefer", "respond-async")
                .expect(202)
                .header("Warpline-Job");

        assertThat(log.with(id, 1))
                .containsExactly("Background job failed tenant=default job=%s code=invalid_data trace_id=%s"
                        .formatted(id, TRACE));
        client.send("DELETE", "/v1/jobs/" + id, new byte[0]).expect(204);
        assertThat(log.with(id, 2)).endsWith("Deleted /v1/jobs/" + id + " tenant=default");
    }

    @Test
    void aDeleteHasOneLine() {
        client.send("PUT", "/v1/tensors/logged", json("[1]")).expect(201);
        client.send("DELETE", "/v1/tensors/logged", new byte[0], "traceparent", TRACEPARENT)
                .expect(204);

        assertThat(log.with("logged", 1))
                .containsExactly("Deleted /v1/tensors/logged tenant=default trace_id=" + TRACE);
    }

    @Test
    void aFloodIsCutShortAndTheNextLineCountsWhatWasLeftOut() {
        AtomicLong now = new AtomicLong();
        LineLimit limit = new LineLimit(now::get);

        assertThat(Stream.generate(limit::admit).limit(100).filter(OptionalLong::isPresent))
                .hasSize(LineLimit.LINES);
        now.addAndGet(LineLimit.WINDOW.toNanos());
        assertThat(limit.admit()).hasValue(100 - LineLimit.LINES);
        assertThat(limit.admit()).hasValue(0);
    }
}
