package io.warpline.lab;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import io.warpline.backend.cpu.CpuDevices;
import io.warpline.console.Chromium;
import io.warpline.console.Tab;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.web.Service;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/** The console's view of the lab, on a model GPU, which can run every experiment. */
class LabViewIT {
    private static final Map<String, String> SMALL =
            Map.of("n", "64", "elements", "4096", "bins", "4096", "rounds", "3", "repeats", "1");

    /** Not a {@code @Configuration}, which other tests' component scans would find. */
    static class Devices {
        @Bean
        @Primary
        ExecutorPool poolWithAModelGpu() {
            return new ExecutorPool(
                    List.of(new ModelGpu(0, 9, 0), CpuDevices.open(1).getFirst()),
                    "",
                    new ExecutorPool.Sizing(1, 8, _ -> 64 << 20),
                    new JobListener() {});
        }
    }

    @Test
    void everyExperimentGetsItsPlot() {
        try (Tab tab = Chromium.newTab();
                var service = Service.start("--spring.main.sources=" + Devices.class.getName())) {
            tab.open(service.port(), "/#/lab");
            for (Experiment experiment : Lab.EXPERIMENTS) {
                tab.role(AriaRole.LINK, experiment.name).click();
                assertThat(tab.find("h2").first()).hasText(experiment.name);
                SMALL.forEach((name, value) -> tab.field(name).all().forEach(field -> field.fill(value)));
                tab.press("Run");

                Plot plot = experiment.plot;
                Locator figure = tab.field(plot.yLabel() + " by " + plot.xLabel());
                assertThat(figure).isVisible();
                assertThat(tab.find("thead th").nth(plot.kind().equals("bar") ? 1 : 2))
                        .hasText(plot.y());
                if (plot.kind().equals("bar")) {
                    assertThat(figure.locator(".bars > div"))
                            .hasCount(tab.find("tbody tr").count());
                } else {
                    tab.awaitLine(figure);
                }
                tab.show("lab-model-" + experiment.name);
            }
            // The service is closed before the tab, which must not be polling it by then.
            tab.page().navigate("about:blank");
        }
    }
}
