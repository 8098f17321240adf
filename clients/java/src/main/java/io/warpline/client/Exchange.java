package io.warpline.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.net.ConnectException;
import java.net.http.HttpConnectTimeoutException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadLocalRandom;
import javax.net.ssl.SSLException;
import tools.jackson.core.JacksonException;

/**
 * One request, sent until there is an answer to keep or its deadline passes. After a lost connection or a 503 it is not
 * known whether a write took effect, but each attempt has the same idempotency key, so the service applies it once.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Every stage reports to the outcome.
final class Exchange<T> {
    private static final Duration LONGEST_PAUSE = Duration.ofMinutes(1);
    /** These threads read replies and complete futures. A call that is waiting for its reply holds none. */
    private static final Executor THREADS = Executors.newCachedThreadPool(task -> {
        Thread thread = new Thread(task, "warpline-client");
        thread.setDaemon(true);
        return thread;
    });

    private final Transport transport;
    private final Request request;
    private final HttpRequest sent;
    private final Deadline deadline;
    private final Reply.Reader<T> reader;
    private final CompletableFuture<T> outcome = new CompletableFuture<>();

    Exchange(Transport transport, Request request, HttpRequest sent, Deadline deadline, Reply.Reader<T> reader) {
        this.transport = transport;
        this.request = request;
        this.sent = sent;
        this.deadline = deadline;
        this.reader = reader;
    }

    CompletableFuture<T> start() {
        after(deadline.left(), this::checkDeadline);
        attempt(0);
        return outcome;
    }

    private void checkDeadline() {
        Duration left = deadline.left();
        if (left.isNegative()) {
            outcome.completeExceptionally(noAnswer(new HttpTimeoutException("none came within " + deadline)));
        } else {
            after(left, this::checkDeadline);
        }
    }

    /** Runs a task later, unless the exchange has ended by then. Its end also drops the timer, which holds the body. */
    private void after(Duration delay, Runnable task) {
        var due = new CompletableFuture<Boolean>().completeOnTimeout(true, NANOSECONDS.convert(delay), NANOSECONDS);
        outcome.whenComplete((value, failure) -> due.complete(false));
        due.thenAccept(isDue -> {
            if (isDue) {
                THREADS.execute(task);
            }
        });
    }

    private void attempt(int number) {
        var answer = transport.http().sendAsync(sent, BodyHandlers.ofInputStream());
        outcome.whenComplete((value, failure) -> answer.cancel(true));
        answer.whenCompleteAsync(
                (reply, failure) -> {
                    try {
                        if (failure != null) {
                            throw unwrapped(failure);
                        }
                        receive(reply, number);
                    } catch (IOException lost) {
                        retryIf(isPassing(lost), number, Duration.ZERO, noAnswer(lost));
                    } catch (Throwable thrown) {
                        outcome.completeExceptionally(thrown);
                    }
                },
                THREADS);
    }

    /** What a stage failed with, less the wrapper that the later stages see it in. */
    static Throwable unwrapped(Throwable failure) {
        return failure instanceof CompletionException && failure.getCause() != null ? failure.getCause() : failure;
    }

    private void receive(HttpResponse<InputStream> reply, int attempt) throws IOException {
        transport.hasAnswered().set(true);
        // Closing the body is what frees this thread if the reply stalls.
        outcome.whenComplete((value, failure) -> close(reply.body()));
        try (InputStream body = deadline.renewedBy(reply.body())) {
            if (reply.statusCode() / 100 == 2) {
                outcome.complete(reader.read(new Reply(reply.headers(), body)));
                return;
            }
            WarplineException problem = problem(reply.statusCode(), body.readNBytes(1 << 16));
            Duration pause =
                    retryAfter(reply.headers().firstValue("Retry-After").orElse("0"));
            retryIf(isPassing(problem), attempt, pause, problem);
        }
    }

    private static void close(InputStream body) {
        try {
            body.close();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    /** A call that has no time left for another attempt fails with the cause of this one. */
    private void retryIf(boolean passing, int attempt, Duration asked, RuntimeException failure) {
        long backOff = Math.min(100L << Math.min(attempt, 7), 10_000);
        Duration pause = asked.plusMillis(ThreadLocalRandom.current().nextLong(backOff / 2, backOff));
        if (passing
                && attempt < transport.retries()
                && asked.compareTo(LONGEST_PAUSE) <= 0
                && pause.compareTo(deadline.left()) < 0) {
            after(pause, () -> attempt(attempt + 1));
        } else {
            outcome.completeExceptionally(failure);
        }
    }

    private boolean isPassing(WarplineException problem) {
        // A job's state, or a program's caller, stands in the way for good. A write that met another can try again.
        boolean lasting = request.path().startsWith("/v1/jobs/")
                || (request.method().equals("DELETE") && request.path().startsWith("/v1/programs/"));
        return switch (problem.status()) {
            case 429, 502, 503 -> true;
            // The key is at fault while the first attempt is still being served.
            case 409 -> problem.field().filter(Request.IDEMPOTENCY_KEY::equals).isPresent() || !lasting;
            default -> false;
        };
    }

    private boolean isPassing(IOException failure) {
        if (failure instanceof ConnectException
                || failure instanceof HttpConnectTimeoutException
                || failure instanceof SSLException
                || failure.getCause() instanceof SSLException) {
            // An address that has never answered is more likely wrong than restarting.
            return transport.hasAnswered().get();
        }
        return true;
    }

    private UncheckedIOException noAnswer(IOException cause) {
        return new UncheckedIOException("no answer from " + transport.url() + ": " + cause, cause);
    }

    private static WarplineException problem(int status, byte[] body) {
        try {
            return WarplineException.of(Wire.JSON.readTree(body));
        } catch (JacksonException notOurs) {
            String text = new String(body, 0, Math.min(body.length, 200), UTF_8).replaceAll("\\p{Cc}+", " ");
            return new WarplineException(status, "", "HTTP " + status + ", and not from Warpline: " + text);
        }
    }

    /** Warpline gives seconds; a proxy may give a date. */
    private static Duration retryAfter(String header) {
        if (header.matches("\\d{1,18}")) {
            return Duration.ofSeconds(Long.parseLong(header));
        }
        try {
            Duration left =
                    Duration.between(Instant.now(), DateTimeFormatter.RFC_1123_DATE_TIME.parse(header, Instant::from));
            return left.isNegative() ? Duration.ZERO : left;
        } catch (DateTimeParseException e) {
            return Duration.ZERO;
        }
    }
}
