package io.warpline.job.webhook;

import io.warpline.job.log.LogFields;
import io.warpline.problem.Problem;
import io.warpline.store.PeriodicTasks;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import java.io.IOException;
import java.io.InputStream;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.spi.LoggingEventBuilder;

/**
 * Delivers the messages about jobs' ends. A message is recorded in the transaction that ends its job, and removed only
 * once its receiver has answered, so a crash can repeat one and never lose one. Any instance of a cluster may send it.
 */
public final class Webhooks {
    private static final Logger LOG = LoggerFactory.getLogger(Webhooks.class);

    private static final Duration TIMEOUT = Duration.ofSeconds(15);
    private static final Duration LEASE = TIMEOUT.plusSeconds(5);
    private static final Duration FIRST_PAUSE = Duration.ofSeconds(5);
    private static final Duration MAX_PAUSE = Duration.ofHours(1);
    private static final Duration RETRY_FOR = Duration.ofDays(1);
    private static final Duration STOP_GRACE = Duration.ofSeconds(2);

    /** The limit is for each tenant, so that one's silent receiver delays no other's messages. */
    private static final int MAX_IN_FLIGHT = 8;

    /** By the standard, a receiver answers this when it wants no more. */
    private static final int GONE = 410;

    private final Database database;
    private final WebhookPolicy policy;
    private final InstantSource clock;
    private final PeriodicTasks polling = new PeriodicTasks();
    private final ExecutorService deliveries = Executors.newVirtualThreadPerTaskExecutor();
    private final Map<String, AtomicInteger> inFlight = new ConcurrentHashMap<>();
    private @Nullable HttpClient client;

    public Webhooks(Database database, WebhookPolicy policy, InstantSource clock) {
        this.database = database;
        this.policy = policy;
        this.clock = clock;
    }

    public void start() {
        polling.repeat("delivery of webhooks", PeriodicTasks.USUAL_DELAY, this::sendDue);
    }

    /** Lets the deliveries under way finish for a moment. The rest are made again when their leases end. */
    public void stop() {
        polling.close();
        deliveries.shutdown();
        try {
            var _ = deliveries.awaitTermination(STOP_GRACE.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
        deliveries.shutdownNow();
        synchronized (this) {
            if (client != null) {
                client.shutdownNow();
            }
        }
    }

    /** Refuses a job's {@code webhook} if no message could be sent to it. */
    public void require(String tenant, String url) {
        policy.requireAllowed(url);
        policy.requireSigner(tenant);
    }

    public void add(Transaction tx, String tenant, String url, JobEnd end) {
        Instant now = clock.instant().truncatedTo(ChronoUnit.MILLIS);
        new Message(tenant, end.id(), url, end.toJson(now), 0, now.plus(RETRY_FOR)).insert(tx, now);
        tx.afterCommit(polling::runSoon);
    }

    private void sendDue() {
        for (String tenant : database.read(tx -> Message.tenantsWithAnyDue(tx, clock.instant()))) {
            AtomicInteger sending = inFlight.computeIfAbsent(tenant, _ -> new AtomicInteger());
            int room = MAX_IN_FLIGHT - sending.get();
            if (room > 0) {
                Instant now = clock.instant();
                for (Message message : database.write(
                        Write.BOOKKEEPING, tx -> Message.claim(tx, tenant, room, now, now.plus(LEASE)))) {
                    sending.incrementAndGet();
                    deliveries.execute(() -> {
                        try {
                            deliver(message);
                        } catch (RuntimeException | InterruptedException failure) {
                            line(LOG.atInfo(), message, failure.getClass().getSimpleName())
                                    .log("Webhook cut short");
                        } finally {
                            sending.decrementAndGet();
                            polling.runSoon();
                        }
                    });
                }
            }
        }
    }

    private void deliver(Message message) throws InterruptedException {
        int status;
        try {
            status = post(message);
        } catch (Problem _) {
            // The settings have changed since the job was accepted, or are not the same on this instance.
            retryLater(message, "settings");
            return;
        } catch (IOException | IllegalArgumentException failure) {
            // Its message may quote the URL, which may hold a token.
            retryLater(message, failure.getClass().getSimpleName());
            return;
        }
        if (status / 100 == 2) {
            database.change(Write.BOOKKEEPING, message::delete);
        } else if (status == GONE) {
            giveUp(message, "status_" + status);
        } else {
            retryLater(message, "status_" + status);
        }
    }

    /** Gives the reply's status. Its body is not read, so a receiver can't hold a delivery open with one. */
    private int post(Message message) throws IOException, InterruptedException {
        long now = clock.instant().getEpochSecond();
        HttpRequest request = HttpRequest.newBuilder(policy.requireAllowed(message.url()))
                .header("webhook-id", message.id())
                .header("webhook-timestamp", Long.toString(now))
                .header(
                        "webhook-signature",
                        policy.requireSigner(message.tenant()).sign(message.id(), now, message.body()))
                .header("Content-Type", "application/json")
                .header("User-Agent", "Warpline")
                .timeout(TIMEOUT)
                .POST(HttpRequest.BodyPublishers.ofString(message.body()))
                .build();
        HttpResponse<InputStream> reply = client().send(request, HttpResponse.BodyHandlers.ofInputStream());
        reply.body().close();
        return reply.statusCode();
    }

    /** Made on first use, since it loads TLS and starts a thread. A redirect could lead to a host that is not listed. */
    private synchronized HttpClient client() {
        if (client == null) {
            client = HttpClient.newBuilder()
                    .version(HttpClient.Version.HTTP_1_1)
                    .followRedirects(HttpClient.Redirect.NEVER)
                    .build();
        }
        return client;
    }

    private void retryLater(Message message, String cause) {
        Instant now = clock.instant();
        if (!now.isBefore(message.expiresAt())) {
            giveUp(message, cause);
            return;
        }
        Duration doubled = FIRST_PAUSE.multipliedBy(1L << Math.min(message.attempts() - 1, Integer.SIZE));
        Instant due = Collections.min(List.of(now.plus(doubled), now.plus(MAX_PAUSE), message.expiresAt()));
        database.change(Write.BOOKKEEPING, tx -> message.postpone(tx, due));
        line(LOG.atInfo(), message, cause).log("Webhook failed");
    }

    private void giveUp(Message message, String cause) {
        database.change(Write.BOOKKEEPING, message::delete);
        line(LOG.atWarn(), message, cause).log("Webhook given up");
    }

    private static LoggingEventBuilder line(LoggingEventBuilder line, Message message, String cause) {
        return new LogFields(message.tenant(), message.job(), null, null, null)
                .addTo(line)
                .addKeyValue("attempt", message.attempts())
                .addKeyValue("cause", cause);
    }
}
