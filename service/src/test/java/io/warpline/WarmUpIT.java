package io.warpline;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class WarmUpIT {
    @TempDir
    Path folder;

    @TempDir
    Path temporary;

    @Test
    void everyRequestOfTheWarmUpIsServedAndLeavesNoTrace() throws Exception {
        try (ServiceProcess service = start()) {
            await().atMost(Duration.ofMinutes(2))
                    .until(() -> service.output().matches("(?s).*(Warmed up|The warm-up).*"));

            assertThat(service.output()).contains("Warmed up in").containsOnlyOnce("is ready at");
            assertThat(get(service, "/actuator/prometheus"))
                    .doesNotContain("uri=\"/v1")
                    .doesNotContainPattern("(?m)^warpline_jobs\\S* [1-9]");
            assertThat(get(service, "/v1/tensors")).isEqualTo("{\"tensors\":[]}");
            assertThat(get(service, "/actuator/devices/cpu")).contains("\"usedBytes\":0");
            assertNoFolderIsLeft();
        }
    }

    @Test
    void aStopDuringTheWarmUpIsClean() throws Exception {
        ServiceProcess service = start();
        service.close();

        assertThat(service.output()).doesNotContain("ERROR", "Warmed up", "The warm-up");
        assertNoFolderIsLeft();
    }

    private ServiceProcess start() throws Exception {
        return ServiceProcess.start(folder, "-Djava.io.tmpdir=" + temporary, "--warpline.warm-up=true");
    }

    private void assertNoFolderIsLeft() throws Exception {
        try (Stream<Path> files = Files.list(temporary)) {
            assertThat(files).noneMatch(file -> file.getFileName().toString().contains("warm-up"));
        }
    }

    private static String get(ServiceProcess service, String path) throws Exception {
        try (HttpClient client = HttpClient.newHttpClient()) {
            HttpRequest request =
                    HttpRequest.newBuilder(service.url().resolve(path)).build();
            return client.send(request, HttpResponse.BodyHandlers.ofString()).body();
        }
    }
}
