package io.warpline.client;

import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.Optional;
import tools.jackson.databind.JsonNode;

/** A job that runs in the background. It outlives this process: {@link Warpline#job} finds it again. */
public final class BackgroundJob {
    private static final Duration LONGEST_POLL = Duration.ofSeconds(30);

    public enum Status {
        QUEUED,
        RUNNING,
        SUCCEEDED,
        FAILED,
        CANCELLED
    }

    /** The job at one moment. {@code done} and {@code total} count steps. */
    public record Info(Status status, int done, int total) {}

    private final Transport http;
    private final String id;

    BackgroundJob(Transport http, String id) {
        this.http = http;
        this.id = id;
    }

    public String id() {
        return id;
    }

    public Info info() {
        JsonNode job = poll(Duration.ZERO);
        return new Info(
                status(job),
                job.at("/progress/done").asInt(),
                job.at("/progress/total").asInt());
    }

    /** Waits for the job's end, and gives its outputs or throws its {@link WarplineException}. */
    public Result await() {
        return await(ChronoUnit.FOREVER.getDuration()).orElseThrow();
    }

    /** As {@link #await()}, but empty if the job has not ended in time. It goes on. */
    public Optional<Result> await(Duration timeout) {
        long start = System.nanoTime();
        Duration left = timeout.isNegative() ? Duration.ZERO : timeout;
        do {
            JsonNode job = poll(left.compareTo(LONGEST_POLL) < 0 ? left : LONGEST_POLL);
            switch (status(job)) {
                case SUCCEEDED -> {
                    return Optional.of(
                            http.get(Transport.route("jobs", id, "outputs") + "?format=safetensors", Result::read));
                }
                case FAILED -> throw WarplineException.of(job.required("error"));
                case CANCELLED -> throw new WarplineException(409, "cancelled", "the job " + id + " was cancelled.");
                case QUEUED, RUNNING -> left = timeout.minusNanos(System.nanoTime() - start);
            }
        } while (!left.isNegative());
        return Optional.empty();
    }

    /** Once this returns, the job stores nothing. It is a {@code conflict} if the job has succeeded or failed. */
    public void cancel() {
        String path = Transport.route("jobs", id, "cancel");
        http.send(http.request("POST", path, Wire.Body.NONE, Transport.USUAL_TIMEOUT), Wire::readJson);
    }

    /** Forgets a job that has ended, and its outputs. */
    public void delete() {
        String path = Transport.route("jobs", id);
        http.send(http.request("DELETE", path, Wire.Body.NONE, Transport.USUAL_TIMEOUT), Wire::readJson);
    }

    private JsonNode poll(Duration wait) {
        return http.get(Transport.route("jobs", id) + "?wait=" + wait.toMillis() + "e-3", Wire::readJson);
    }

    private static Status status(JsonNode job) {
        return Status.valueOf(job.required("status").asString().toUpperCase(Locale.ROOT));
    }
}
