package io.warpline.client;

import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * The client of a Warpline service. Threads may share one.
 *
 * <p>Calls throw {@link WarplineException} for what the service refuses, and {@link java.io.UncheckedIOException} when
 * no answer comes; a write may then have taken effect or not.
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

    public Tensor matmul(Tensor a, Tensor b) {
        return call("matmul", Map.of("a", a, "b", b)).get();
    }

    /** Runs one op, with fields as in {@link Job.Builder#step}. The outputs have the op's own names for them. */
    public Result call(String op, Map<String, ?> fields) {
        return run(Job.builder().step("result", op, fields).build()).withoutStepIds();
    }

    /** Runs a job, and waits. What it stores is stored exactly once. */
    public Result run(Job job) {
        return run(job, UUID.randomUUID().toString());
    }

    /** With a key of your own, so that a program that is run again does not store again. */
    public Result run(Job job, String idempotencyKey) {
        HttpRequest.Builder request = http.request("POST", "/v1/jobs?format=safetensors", job.body, job.timeout)
                .setHeader(Transport.IDEMPOTENCY_KEY, idempotencyKey);
        return http.send(request, Result::read);
    }

    /** Runs a job in the background, exactly once. It returns when the job is durable. */
    public BackgroundJob submit(Job job) {
        return submit(job, UUID.randomUUID().toString());
    }

    /** With a key of your own, so that a program that is run again finds its first job. */
    public BackgroundJob submit(Job job, String idempotencyKey) {
        HttpRequest.Builder request = http.request("POST", "/v1/jobs", job.body, Transport.USUAL_TIMEOUT)
                .header("Prefer", "respond-async")
                .setHeader(Transport.IDEMPOTENCY_KEY, idempotencyKey);
        return job(http.send(request, Wire::readJson).required("id").asString());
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
        http.send(http.request("POST", path, Wire.form(tensors), Transport.USUAL_TIMEOUT), Wire::readJson)
                .required("stored")
                .forEachEntry((name, info) -> stored.put(name, StoredTensor.Info.of(info)));
        return stored;
    }

    public static final class Builder {
        private final String url;
        private @Nullable String key;
        private int retries = 10;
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
            return new Warpline(new Transport(chosen, url, key, retries));
        }
    }
}
