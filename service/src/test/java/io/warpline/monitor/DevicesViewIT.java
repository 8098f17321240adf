package io.warpline.monitor;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import io.warpline.backend.Readings.Sensor;
import io.warpline.console.Chromium;
import io.warpline.console.Tab;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The console's view of a device that has sensors. */
class DevicesViewIT {
    @Test
    void plotsFollowTheSensors(@TempDir Path data) {
        try (Tab tab = Chromium.newTab();
                var service = new MonitoredService(data)) {
            var sensors = new HashMap<>(Map.of(
                    Sensor.UTILIZATION_PERCENT, 0.0,
                    Sensor.MEMORY_USED_MIB, 2048.0,
                    Sensor.MEMORY_FREE_MIB, 6144.0,
                    Sensor.TEMPERATURE_CELSIUS, 41.0));
            service.gpu().sensors = Map.copyOf(sensors);
            tab.open(service.port(), "/");

            assertThat(tab.find("h2").first()).containsText("Fake \"GPU\" 80GB");
            assertThat(gauge(tab, "Utilisation")).containsText("0 %");
            assertThat(gauge(tab, "Memory, GiB")).containsText("2 GiB of 8 GiB");
            assertThat(gauge(tab, "Temperature")).containsText("41 °C");
            assertThat(gauge(tab, "Power")).isHidden();
            assertThat(tab.find(".empty")).containsText("No job has run yet");

            for (int percent : new int[] {35, 97, 64}) {
                sensors.putAll(Map.of(Sensor.UTILIZATION_PERCENT, 1.0 * percent, Sensor.POWER_WATTS, 5.0 * percent));
                service.gpu().sensors = Map.copyOf(sensors);
                assertThat(gauge(tab, "Utilisation")).containsText(percent + " %");
                assertThat(gauge(tab, "Power")).containsText(5 * percent + " W");
            }
            tab.awaitLine(gauge(tab, "Utilisation"));

            service.run("sum", "auto");
            assertThat(tab.find("tr:has(.phases)")).containsText("sumcuda:01");
            assertThat(tab.find("tr:has-text('tiled')")).containsText("8 KiB");
            tab.show("devices");
            // The service is closed before the tab, which must not be polling it by then.
            tab.page().navigate("about:blank");
        }
    }

    private static Locator gauge(Tab tab, String title) {
        return tab.find("figure[aria-label='" + title + "']").first();
    }
}
