package io.warpline.client;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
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

    /** The job at one moment. {@code done} and {@code total} count steps, and {@code iterations} the rounds of a loop that is running. */
    public record Info(Status status, int done, int total, long iterations) {}

    private final Transport http;
    private final String id;

    BackgroundJob(Transport http, String id) {
        this.http = http;
        this.id = id;
    }

    static CompletableFuture<BackgroundJob> submit(Transport http, Request job) {
        return http.sendAsync(
                job.inBackground(),
                reply -> new BackgroundJob(
                        http, Wire.readJson(reply).required("id").asString()));
    }

    public String id() {
        return id;
    }

    public Info info() {
        JsonNode job = http.send(Request.get(Request.route("jobs", id)), Wire::readJson);
        return new Info(
                status(job),
                job.at("/progress/done").asInt(),
                job.at("/progress/total").asInt(),
                job.at("/progress/loop/iterations").asLong(0));
    }

    /** Waits for the job's end, and gives its outputs or throws its {@link WarplineException}. */
    public Result await() {
        // This does not wait on awaitAsync, so that the hook for headers always runs on the caller's thread.
        boolean succeeded = false;
        while (!succeeded) {
            succeeded = Transport.await(longPoll());
        }
        return http.send(outputs(), Result::read);
    }

    /** As {@link #await()}, without waiting. Cancelling the future stops the polling, and the job goes on. */
    public CompletableFuture<Result> awaitAsync() {
        CompletableFuture<Result> outcome = new CompletableFuture<>();
        pollInto(outcome);
        return outcome;
    }

    private CompletableFuture<Boolean> longPoll() {
        // The client's deadline is for an answer that is due, and the service holds a poll back on purpose.
        Transport patient = http.withTimeout(http.timeout().plus(LONGEST_POLL));
        return patient.sendAsync(poll(LONGEST_POLL), this::readSuccess);
    }

    private void pollInto(CompletableFuture<Result> outcome) {
        continueAfter(longPoll(), outcome, succeeded -> {
            if (succeeded) {
                continueAfter(http.sendAsync(outputs(), Result::read), outcome, outcome::complete);
            } else {
                pollInto(outcome);
            }
        });
    }

    /** Hands a call's value to {@code next}, or its failure to the outcome. If the outcome is cancelled, so is the call. */
    @SuppressWarnings("FutureReturnValueIgnored") // Every stage reports to the outcome.
    private static <T> void continueAfter(
            CompletableFuture<T> call, CompletableFuture<Result> outcome, Consumer<T> next) {
        outcome.whenComplete((result, failure) -> call.cancel(true));
        call.thenAccept(next).whenComplete((nothing, failure) -> {
            if (failure != null) {
                outcome.completeExceptionally(Exchange.unwrapped(failure));
            }
        });
    }

    /**
     * As {@link #await()}, but empty if the job has not been seen to end in time. It goes on. The download of a job's
     * outputs has the client's own deadline, so even a timeout of zero gets large ones.
     */
    public Optional<Result> await(Duration timeout) {
        Duration limit = timeout.isNegative() ? Duration.ZERO : timeout;
        Deadline deadline = new Deadline(limit);
        for (Duration left = limit; !left.isNegative(); left = deadline.left()) {
            if (pollOnce(left)) {
                return Optional.of(http.send(outputs(), Result::read));
            }
        }
        return Optional.empty();
    }

    private boolean pollOnce(Duration left) {
        Duration wait = left.compareTo(LONGEST_POLL) < 0 ? left : LONGEST_POLL;
        try {
            return http.send(poll(wait).within(left), this::readSuccess);
        } catch (UncheckedIOException noAnswer) {
            if (noAnswer.getCause() instanceof HttpTimeoutException
                    && !(noAnswer.getCause() instanceof HttpConnectTimeoutException)) {
                return false;
            }
            throw noAnswer;
        }
    }

    /** Once this returns, the job stores nothing. It is a {@code conflict} if the job has succeeded or failed. */
    public void cancel() {
        http.send(Request.write("POST", Request.route("jobs", id, "cancel"), Wire.Body.NONE), Wire::readJson);
    }

    /** Forgets a job that has ended, and its outputs. */
    public void delete() {
        http.send(Request.write("DELETE", Request.route("jobs", id), Wire.Body.NONE), Wire::readJson);
    }

    private Request poll(Duration wait) {
        return Request.get(Request.route("jobs", id) + "?wait=" + wait.toMillis() + "e-3");
    }

    private Request outputs() {
        return Request.get(Request.route("jobs", id, "outputs") + "?format=safetensors");
    }

    /** Whether the job has succeeded. It throws if the job has ended in another way. */
    private boolean readSuccess(Reply reply) throws IOException {
        JsonNode job = Wire.readJson(reply);
        return switch (status(job)) {
            case SUCCEEDED -> true;
            case QUEUED, RUNNING -> false;
            case FAILED -> throw WarplineException.of(job.required("error"));
            case CANCELLED -> throw new WarplineException(409, "cancelled", "the job " + id + " was cancelled.");
        };
    }

    private static Status status(JsonNode job) {
        return Status.valueOf(job.required("status").asString().toUpperCase(Locale.ROOT));
    }
}
