package io.warpline;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.warpline.web.Client;
import io.warpline.web.LongJob;
import java.io.IOException;
import java.net.Socket;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.KeyStore;
import java.time.Duration;
import java.util.Random;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The packaged jar with keys and TLS, and with all of the actuator exposed on a port of its own. */
class SecuredIT {
    private static final String SECRET = "0123456789abcdef";
    private static final String TENANT_KEY = "tenant-" + SECRET;
    private static final String MONITOR_KEY = "monitor-" + SECRET;
    private static final String PASSWORD = "only-for-this-test";

    private static ServiceProcess service;
    private static SSLContext tls;
    private static HttpClient client;
    private static int port;
    private static int actuatorPort;

    @BeforeAll
    static void start(@TempDir Path folder) throws Exception {
        Path store = folder.resolve("tls.p12");
        Process keytool = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "keytool")
                                .toString(),
                        "-genkeypair",
                        "-keyalg",
                        "EC",
                        "-dname",
                        "CN=localhost",
                        "-ext",
                        "san=ip:127.0.0.1",
                        "-keystore",
                        store.toString(),
                        "-storepass",
                        PASSWORD)
                .start();
        assertThat(keytool.waitFor()).isZero();
        var trust = TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
        trust.init(KeyStore.getInstance(store.toFile(), PASSWORD.toCharArray()));
        tls = SSLContext.getInstance("TLS");
        tls.init(null, trust.getTrustManagers(), null);
        client = HttpClient.newBuilder().sslContext(tls).build();

        Files.writeString(folder.resolve("application.yaml"), "warpline.auth.monitor-key: " + MONITOR_KEY);
        service = ServiceProcess.start(
                folder,
                "--warpline.auth.keys.team=" + TENANT_KEY,
                "--server.ssl.key-store=" + store,
                "--server.ssl.key-store-password=" + PASSWORD,
                "--management.server.port=0",
                "--management.server.address=127.0.0.1",
                "--management.endpoints.web.exposure.include=*",
                "--management.endpoint.env.show-values=always",
                "--management.endpoint.configprops.show-values=always");
        port = service.url().getPort();
        Matcher last = Pattern.compile("The actuator is on port (\\d+)").matcher(service.output());
        assertThat(last.find()).isTrue();
        actuatorPort = Integer.parseInt(last.group(1));
    }

    @AfterAll
    static void stop() throws IOException {
        service.close();
        assertThat(service.output()).doesNotContain(SECRET, "password");
    }

    private static HttpRequest.Builder request(int to, String path, String key) {
        return HttpRequest.newBuilder(URI.create("https://127.0.0.1:" + to + path))
                .header("Authorization", "Bearer " + key);
    }

    private static HttpResponse<String> actuator(String path, String key) throws Exception {
        return client.send(request(actuatorPort, "/actuator" + path, key).build(), BodyHandlers.ofString());
    }

    @Test
    void aLargeTensorCrossesTlsBothWays() throws Exception {
        byte[] data = new byte[20_000_003];
        new Random(1).nextBytes(data);
        var echo = request(port, "/v1/ops/abs?format=raw", TENANT_KEY)
                .headers("Warpline-Dtype", "uint8", "Warpline-Shape", "" + data.length)
                .POST(BodyPublishers.ofByteArray(data));

        byte[] reply = client.send(echo.build(), BodyHandlers.ofByteArray()).body();

        assertThat(ByteBuffer.wrap(reply).mismatch(ByteBuffer.wrap(data))).isEqualTo(-1);
    }

    @Test
    void aJobEndsWhenItsCallerClosesATlsConnection() throws Exception {
        var job = request(port, "/v1/jobs?device=cpu", TENANT_KEY)
                .POST(BodyPublishers.ofByteArray(Client.json(LongJob.document(900, ""))));
        var call = client.sendAsync(job.build(), BodyHandlers.discarding());
        await().atMost(Duration.ofSeconds(30))
                .until(() -> actuator("/devices/cpu", MONITOR_KEY).body().contains("\"runningJobs\":1"));

        call.cancel(true);

        await().until(() ->
                actuator("/prometheus", MONITOR_KEY).body().matches("(?s).*\"cancelled\"[^\\n]* 1\\.0\\n.*"));
    }

    @Test
    void plainHttpIsToldToUseTls() throws Exception {
        var plain = HttpRequest.newBuilder(service.url().resolve("/v1/ops"))
                .header("Authorization", "Bearer " + TENANT_KEY);

        assertThat(client.send(plain.build(), BodyHandlers.ofString()).body()).contains("requires TLS");
    }

    @Test
    void theActuatorsOwnPortIsGuardedToo() throws Exception {
        assertThat(actuatorPort).isNotEqualTo(port);
        assertThat(actuator("/health/readiness", "wrong").statusCode()).isEqualTo(200);
        assertThat(actuator("/prometheus", "wrong").statusCode()).isEqualTo(401);
        assertThat(actuator("/devices", TENANT_KEY).statusCode()).isEqualTo(200);
        assertThat(actuator("/env", TENANT_KEY).statusCode()).isEqualTo(403);

        var change =
                request(actuatorPort, "/actuator/loggers/root", MONITOR_KEY).POST(BodyPublishers.ofString("{}"));
        assertThat(client.send(change.build(), BodyHandlers.discarding()).statusCode())
                .isEqualTo(403);
    }

    @Test
    void theMainPortKeepsTheFiguresThatTheConsoleShowsAndNoOthers() throws Exception {
        for (String name : new String[] {"devices", "timings", "kernels"}) {
            assertThat(onMainPort(name, TENANT_KEY).body()).contains("\"" + name + "\":[");
            assertThat(onMainPort(name, "wrong").statusCode()).isEqualTo(401);
        }
        assertThat(onMainPort("prometheus", MONITOR_KEY).statusCode()).isEqualTo(404);
        assertThat(service.output()).contains("is ready at https://127.0.0.1:" + port);
    }

    private static HttpResponse<String> onMainPort(String endpoint, String key) throws Exception {
        return client.send(request(port, "/actuator/" + endpoint, key).build(), BodyHandlers.ofString());
    }

    @Test
    void noEndpointShowsAKey() throws Exception {
        for (String path : new String[] {
            "/env", "/env/warpline.auth.keys.team", "/configprops", "/beans", "/info", "/prometheus", "/threaddump"
        }) {
            HttpResponse<String> reply = actuator(path, MONITOR_KEY);

            assertThat(reply.statusCode()).as(path).isEqualTo(200);
            assertThat(reply.body().contains(SECRET)).as(path).isFalse();
        }
    }

    @Test
    void aKeyReadFromAWindowsFileIsNotQuotedBack() throws IOException {
        try (Socket socket = tls.getSocketFactory().createSocket("127.0.0.1", port)) {
            socket.setSoTimeout(60_000);
            socket.getOutputStream()
                    .write(("GET /v1/ops HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer " + TENANT_KEY
                                    + "\r\r\n\r\n")
                            .getBytes(ISO_8859_1));

            assertThat(new String(socket.getInputStream().readAllBytes(), ISO_8859_1))
                    .contains("400", "carriage return")
                    .doesNotContain("tenant-");
        }
    }
}
