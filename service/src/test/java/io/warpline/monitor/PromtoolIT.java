package io.warpline.monitor;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.Installed;
import io.warpline.backend.Readings.Sensor;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PromtoolIT {
    @Test
    void promtoolFindsNothingInOurOwnSeries(@TempDir Path data) throws Exception {
        Path program = Installed.require("promtool");
        String scrape;
        try (var service = new MonitoredService(data)) {
            service.run("sum", "auto");
            service.gpu().sensors = Stream.of(Sensor.values()).collect(toMap(sensor -> sensor, _ -> 1.0));
            scrape = service.get("/actuator/prometheus").body();
        }

        Process promtool = new ProcessBuilder(program.toString(), "check", "metrics")
                .redirectErrorStream(true)
                .start();
        try (var input = promtool.getOutputStream()) {
            input.write(scrape.getBytes(UTF_8));
        }
        String findings = new String(promtool.getInputStream().readAllBytes(), UTF_8);

        // It exits with 3 when it has advice on names, and with 1 when it cannot read the scrape.
        assertThat(promtool.waitFor()).as(findings).isIn(0, 3);
        assertThat(scrape.lines().filter(line -> line.startsWith("DCGM"))).hasSameSizeAs(Sensor.values());
        assertThat(findings.lines()).noneMatch(line -> line.startsWith("warpline"));
    }
}
