package io.warpline.deploy;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.awaitility.Awaitility.await;

import io.warpline.Installed;
import io.warpline.web.Client;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/** A real Prometheus on a free loopback port. It has the deployed settings, but for its target, its pace and its paths. */
final class Prometheus implements AutoCloseable {
    static final Path SETTINGS = Path.of("../deploy/prometheus");
    static final String KEY_FILE = "/run/warpline-monitor-key";
    static final Duration PATIENCE = Duration.ofMinutes(2);

    private static final Pattern LISTENING = Pattern.compile("(?s)Listening on\" .*?127.0.0.1:(\\d+)");

    private final Process process;
    private final Path log;

    Prometheus(Path folder, int targetPort, String key) throws IOException {
        this(folder, targetPort, key, "warpline", Files.readString(SETTINGS.resolve("alerts.yml")));
    }

    /** With another name for the job, and the rules that go with that. */
    Prometheus(Path folder, int targetPort, String key, String job, String rules) throws IOException {
        String program = Installed.require("prometheus").toString();
        Files.writeString(folder.resolve("alerts.yml"), rules);
        Files.writeString(folder.resolve("key"), key);
        Files.writeString(
                folder.resolve("prometheus.yml"),
                Files.readString(SETTINGS.resolve("prometheus.yml"))
                        .replace("warpline:8080", "127.0.0.1:" + targetPort)
                        .replace(KEY_FILE, "key")
                        .replace("job_name: warpline", "job_name: " + job)
                        .replaceAll("_interval: \\d+s", "_interval: 2s"));
        log = folder.resolve("log");
        process = new ProcessBuilder(
                        program,
                        "--config.file=prometheus.yml",
                        "--storage.tsdb.path=series",
                        "--web.listen-address=127.0.0.1:0")
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
    }

    /** Whether the query gives a number now. A query that Prometheus can't parse fails the test. */
    boolean answers(String query) {
        return get("/api/v1/query?query=" + URLEncoder.encode(query, UTF_8))
                .at("/data/result")
                .valueStream()
                .anyMatch(sample -> !sample.at("/value/1").asString().equals("NaN"));
    }

    JsonNode get(String path) {
        String output = await().atMost(PATIENCE)
                .pollDelay(Duration.ZERO)
                .until(
                        () -> Files.readString(log),
                        text -> text.contains("Server is ready")
                                && LISTENING.matcher(text).find());
        MatchResult address = LISTENING.matcher(output).results().findFirst().orElseThrow();
        return new Client(() -> Integer.parseInt(address.group(1)))
                .get(path)
                .expect(200)
                .json();
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
