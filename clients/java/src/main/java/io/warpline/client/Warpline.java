package io.warpline.client;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The client of a Warpline service. Threads may share one.
 *
 * <p>Calls throw {@link WarplineException} for what the service refuses, and {@link java.io.UncheckedIOException} when
 * no answer comes; a write may then have taken effect or not. The futures of the {@code Async} methods fail
 * with the same exceptions, and cancelling one closes its connection.
 */
public final class Warpline {
    private final Transport http;

    private Warpline(Transport http) {
        this.http = http;
    }

    /** The service at a URL such as {@code http://localhost:8080}. Nothing is sent yet. */
    public static Warpline at(String url) {
        return builder(url).build();
    }

    public static Builder builder(String url) {
        return new Builder(url);
    }

    /** A view of this client in which calls have another {@link Builder#timeout deadline}. It shares the connections. */
    public Warpline withTimeout(Duration timeout) {
        return new Warpline(http.withTimeout(timeout));
    }

    public Tensor matmul(Tensor a, Tensor b) {
        return call("matmul", Map.of("a", a, "b", b)).get();
    }

    /** Runs one op, with fields as in {@link Job.Builder#step}. The outputs have the op's own names for them. */
    public Result call(String op, Map<String, ?> fields) {
        return Transport.await(callAsync(op, fields));
    }

    public CompletableFuture<Result> callAsync(String op, Map<String, ?> fields) {
        Job job = Job.builder().step("result", op, fields).build();
        return http.sendAsync(waitingFor(job), reply -> Result.read(reply).withoutStepIds());
    }

    /** Runs your own kernel, and waits. The result has its outputs by their names, and its {@link Result#report}. */
    public Result launch(Launch launch) {
        return Transport.await(launchAsync(launch));
    }

    public CompletableFuture<Result> launchAsync(Launch launch) {
        // Unless it is asked for by name, a launch's only output comes back under its step's id.
        String[] outputs = launch.outputs().stream().map("result."::concat).toArray(String[]::new);
        Job job = Job.builder().launch("result", launch).outputs(outputs).build();
        return http.sendAsync(waitingFor(job), reply -> Result.read(reply).withoutStepIds());
    }

    /**
     * Compiles your own kernel and checks its launch, but runs nothing, so the service needs no GPU. A launch with no
     * grid and no arguments is only compiled.
     */
    public KernelReport dryRun(Launch launch) {
        return dryRun(Job.builder().launch("result", launch).build()).get(0);
    }

    /** Checks a job and runs nothing. It gives a report for each launch. */
    public List<KernelReport> dryRun(Job job) {
        Request request =
                Request.write("POST", "/v1/jobs?dryRun=true", job.body).within(job.timeout);
        return KernelReport.among(http.send(request, Wire::readJson).required("kernels"));
    }

    /** Runs a job, and waits. What it stores is stored exactly once. */
    public Result run(Job job) {
        return Transport.await(runAsync(job));
    }

    /** With a key of your own, so that a program that is run again does not store again. */
    public Result run(Job job, String idempotencyKey) {
        return Transport.await(runAsync(job, idempotencyKey));
    }

    public CompletableFuture<Result> runAsync(Job job) {
        return http.sendAsync(waitingFor(job), Result::read);
    }

    public CompletableFuture<Result> runAsync(Job job, String idempotencyKey) {
        return http.sendAsync(waitingFor(job).header(Request.IDEMPOTENCY_KEY, idempotencyKey), Result::read);
    }

    private static Request waitingFor(Job job) {
        return Request.write("POST", "/v1/jobs?format=safetensors", job.body).within(job.timeout);
    }

    /** Runs a job in the background, exactly once. It returns when the job is durable. */
    public BackgroundJob submit(Job job) {
        return Transport.await(submitAsync(job));
    }

    /** With a key of your own, so that a program that is run again finds its first job. */
    public BackgroundJob submit(Job job, String idempotencyKey) {
        return Transport.await(submitAsync(job, idempotencyKey));
    }

    public CompletableFuture<BackgroundJob> submitAsync(Job job) {
        return BackgroundJob.submit(http, Request.write("POST", "/v1/jobs", job.body));
    }

    public CompletableFuture<BackgroundJob> submitAsync(Job job, String idempotencyKey) {
        return BackgroundJob.submit(
                http, Request.write("POST", "/v1/jobs", job.body).header(Request.IDEMPOTENCY_KEY, idempotencyKey));
    }

    /** The saved program of this name, in its newest version. Nothing is sent, so it need not exist yet. */
    public Program program(String name) {
        return new Program(http, name, OptionalLong.empty());
    }

    public BackgroundJob job(String id) {
        return new BackgroundJob(http, id);
    }

    /** The stored tensor of this name. Nothing is sent, so it need not exist yet. */
    public StoredTensor tensor(String name) {
        return new StoredTensor(http, name);
    }

    /**
     * Stores a checkpoint's tensors durably, all or none. Each is stored as {@code prefix} and then its name, with a dot
     * for each slash.
     *
     * @return what was stored, by those stored names
     */
    public Map<String, StoredTensor.Info> putAll(String prefix, Map<String, Tensor> tensors) {
        String path = "/v1/tensors?prefix=" + URLEncoder.encode(prefix, StandardCharsets.UTF_8);
        Map<String, StoredTensor.Info> stored = new LinkedHashMap<>();
        http.send(Request.write("POST", path, Wire.form(tensors)), Wire::readJson)
                .required("stored")
                .forEachEntry((name, info) -> stored.put(name, StoredTensor.Info.of(info)));
        return stored;
    }

    /** Has the scratch tensors under a prefix that have a {@code ttl} expire that long from now, and says how many. */
    public int renewScratch(String prefix, Duration ttl) {
        return onScratch("renew", Map.of("prefix", prefix, "ttl", (double) ttl.toMillis() / 1000), "renewed");
    }

    /** Deletes the scratch tensors of up to 4,096 names, and says how many there were. No durable tensor is deleted. */
    public int dropScratch(Collection<String> names) {
        return onScratch("drop", Map.of("names", List.copyOf(names)), "dropped");
    }

    /** Deletes the scratch tensors whose names begin with a prefix, and says how many there were. */
    public int dropScratchUnder(String prefix) {
        return onScratch("drop", Map.of("prefix", prefix), "dropped");
    }

    private int onScratch(String action, Map<String, ?> fields, String count) {
        return http.send(Request.write("POST", Request.route("scratch", action), Wire.encode(fields)), Wire::readJson)
                .required(count)
                .asInt();
    }

    public static final class Builder {
        private final String url;
        private @Nullable String key;
        private int retries = 10;
        /** A minute more than the service's own limit for a waiting call. */
        private Duration timeout = Duration.ofMinutes(6);

        private Supplier<Map<String, String>> headers = Map::of;
        private @Nullable HttpClient client;

        private Builder(String url) {
            this.url = url.strip().replaceFirst("/+$", "");
            if (!this.url.matches("(?i)https?://.+") || URI.create(this.url).getUserInfo() != null) {
                throw new IllegalArgumentException("the URL must be like http://host:8080, with no user in it");
            }
        }

        /** The tenant's key, for a service that has keys. */
        public Builder key(String key) {
            this.key = key.strip();
            // The JDK's own refusal would quote the key.
            if (!this.key.matches("\\p{Print}+")) {
                throw new IllegalArgumentException("the key is empty, or has characters that a header can't carry");
            }
            return this;
        }

        /** How often a request is sent again. The pauses grow; the default ten take about 40 s. */
        public Builder retries(int retries) {
            this.retries = retries;
            return this;
        }

        /**
         * How long a call may take with all its retries, unless its job has a timeout of its own. The time starts again
         * with each 256 KiB that moves, so a large transfer is not cut off. The default is six minutes.
         */
        public Builder timeout(Duration timeout) {
            this.timeout = timeout;
            return this;
        }

        /**
         * Adds headers to each request, such as a {@code traceparent} or a gateway's token. The supplier is asked once for
         * each request, on the caller's thread, except that {@link BackgroundJob#awaitAsync} makes its later requests
         * on the client's threads.
         */
        public Builder headers(Supplier<Map<String, String>> headers) {
            this.headers = headers;
            return this;
        }

        /** For a proxy, a private certificate authority or a client certificate. */
        public Builder httpClient(HttpClient client) {
            this.client = client;
            return this;
        }

        public Warpline build() {
            HttpClient chosen = client != null
                    ? client
                    : HttpClient.newBuilder()
                            .version(HttpClient.Version.HTTP_1_1)
                            .connectTimeout(Duration.ofSeconds(10))
                            .build();
            Map<String, String> authorization = key == null ? Map.of() : Map.of("Authorization", "Bearer " + key);
            Supplier<Map<String, String>> added = headers;
            Supplier<Map<String, String>> all = () -> {
                Map<String, String> merged = new LinkedHashMap<>(authorization);
                merged.putAll(added.get());
                return merged;
            };
            return new Warpline(new Transport(chosen, url, all, retries, timeout, new AtomicBoolean()));
        }
    }
}
