package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Response;
import com.microsoft.playwright.options.AriaRole;
import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.web.Client;
import io.warpline.web.Service;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import tools.jackson.databind.json.JsonMapper;

/** Running, sweeping and comparing kernels. NVRTC compiles them, and {@link LaunchingGpu} stands in for the GPU. */
class KernelRunsIT {
    /** Not a {@code @Configuration}, which other tests' component scans would find. */
    static class Devices {
        @Bean
        @Primary
        ExecutorPool poolWithAStandInGpu() {
            return new ExecutorPool(
                    List.of(new LaunchingGpu()), "", new ExecutorPool.Sizing(1, 8, _ -> 1 << 30), new JobListener() {});
        }
    }

    @AutoClose
    private static Service service;

    @AutoClose
    private Tab tab;

    private KernelEditor editor;

    @BeforeAll
    static void startService() {
        TestNvrtc.openOrSkip();
        service = Service.start("--spring.main.sources=" + Devices.class.getName());
    }

    @BeforeEach
    void openView() {
        tab = Chromium.newTab();
        editor = KernelEditor.open(tab, service.port());
    }

    @Test
    void aRunShowsItsReportAndOnlyTheCornerOfALargeOutput() {
        tab.press("Run");
        assertThat(editor.figure("Time")).hasText("20 µs");
        assertThat(editor.result()).containsText("median; 19 µs to 21 µs");
        assertThat(editor.figure("Occupancy")).hasText("75%");
        assertThat(editor.result()).containsText("c[:4096], of 4,194,304");
        assertThat(tab.field("PTX")).containsText(".entry");

        editor.openExample("int_product");
        tab.press("Run");
        assertThat(editor.result()).containsText("c[:128, :128], of 1,024 × 1,024");

        editor.openExample("hello");
        tab.press("Run");
        assertThat(tab.field("Printed")).hasText("<b>Hello</b> from thread 0 of block 0");
    }

    @Test
    void typedAndStoredTensorsReachTheKernel() {
        service.client()
                .send("PUT", "/v1/tensors/a", Client.json("{'dtype': 'float32', 'data': [10, 20, 30]}"))
                .expect(201);
        addUp("1, 2, 3", "a");
        editor.field("n", "number").fill("");
        tab.press("Run");
        assertThat(editor.field("n", "number")).isFocused();
        assertThat(tab.alert()).containsText("Fill in the number of n.");

        editor.field("n", "number").fill("3");
        tab.press("Run");
        assertThat(tab.find(".values span")).hasText(new String[] {"11", "22", "33"});
    }

    @Test
    void aRaceIsMarkedOnItsLine() {
        tab.provokes(422);
        editor.openExample("racy_sum");
        tab.press("Run");

        assertThat(tab.find(".has-error pre"))
                .containsText(new String[] {"partial[t] += partial[t + stride];", "atomicAdd"});
        assertThat(tab.find(".has-error .mark").last()).containsText("Race reported between Write access");
        assertThat(tab.field("Log")).containsText("512 hazards");
        tab.show("kernels-race");
    }

    @Test
    void aSweepPlotsEachSizeThatRanAndExplainsTheRest() {
        tab.provokes(422);
        List.of("a", "b", "c").forEach(name -> editor.field(name, "shape").fill("5000"));
        editor.field("n", "number").fill("5000");
        tab.field("threads").fill("5000");
        tab.field("block sizes").fill("32, 128, 512, 2048");
        tab.press("Sweep");

        assertThat(tab.find(".sweep .finding")).containsText("A block of 128 is fastest, at 10 µs.");
        assertThat(tab.find(".sweep .scroll td:nth-child(2)")).hasText(new String[] {"30 µs", "10 µs", "30 µs", "–"});
        assertThat(tab.find(".sweep .badge")).hasText(new String[] {"matches", "matches", "matches", "failed"});
        assertThat(tab.find(".sweep")).containsText("2,048: launch: block is [2048]");
        tab.awaitLine(tab.find(".sweep figure"));
        tab.press("Run");
        assertThat(editor.figure("Time")).isVisible();
        tab.press("Compare");
        assertThat(tab.find(".comparison .badge")).hasText("matches");
        tab.show("kernels-sweep");
        tab.page().setViewportSize(360, 640);
        tab.page().waitForFunction("document.documentElement.scrollWidth === 360");
        tab.show("phone-kernels-sweep");

        // Only the larger block's grid covers all of the elements.
        tab.field("threads").fill("4097");
        tab.field("block sizes").fill("128, 1024");
        tab.press("Sweep");
        assertThat(tab.find(".sweep .badge")).hasText(new String[] {"differs", "matches"});
        assertThat(tab.find(".sweep .finding")).containsText("A block of 1,024 is fastest");

        tab.field("Compare each with add").uncheck();
        tab.press("Sweep");
        assertThat(tab.find(".sweep .badge")).hasText(new String[] {"unchecked", "unchecked"});
    }

    @Test
    void aComparisonCountsTheWrongElementsAndNamesTheFirst() {
        addUp("1, 2, 3", "10, 20, 30");
        tab.field("threads").fill("1");
        tab.field("block").fill("1");
        tab.press("Compare");
        assertThat(tab.find(".comparison .finding"))
                .containsText("in 2 of 3 elements. The first is c[1], which is 0 and should be 22."
                        + " The largest difference is 33");

        tab.field("Op").selectOption("sum");
        tab.press("Compare");
        assertThat(tab.alert()).containsText("c is 3, but sum gives scalar.");
    }

    @Test
    void aNanMatchesOnlyANanAndTheToleranceIsRelative() {
        addUp("NaN, Infinity, 1000", "1, 1, 0.01");
        tab.press("Compare");
        assertThat(tab.find(".comparison .finding")).containsText("c matches the result of add, in 3 elements.");

        tab.field("a").fill("[1, 1, 1000.01]");
        tab.press("Compare");
        assertThat(tab.find(".comparison .finding"))
                .containsText("in 2 of 3 elements. The first is c[0], which is NaN");
    }

    @Test
    void theOpIsTimedWithoutTheMakingOfItsInputs() {
        Response timed = tab.page()
                .waitForResponse(
                        response -> response.url().endsWith("/v1/jobs")
                                && !response.request().postData().contains("launch"),
                        () -> tab.press("Compare"));

        assertThat(JsonMapper.shared().readTree(timed.text()).findValues("steps"))
                .map(Object::toString)
                .contains("[\"built-in\"]");
        assertThat(tab.find(".comparison")).containsText("vector_add takes 20 µs against");
    }

    @Test
    void theViewsOfProgramsAndJobsShowALaunch() {
        String program = """
                {'steps': [{'id': 'greet', 'op': 'launch', 'source': '__global__ void hello() {}', 'grid': 1}]}""";
        service.client()
                .send("PUT", "/v1/programs/greeter", Client.json(program))
                .expect(201);
        tab.open(service.port(), "/#/programs/greeter");
        assertThat(tab.find(".steps")).containsText("greet = launch(source: __global__ void hello() {}");
        tab.field("In the background").check();
        tab.press("Run");
        tab.role(AriaRole.LINK, "Open it under Jobs").click();

        assertThat(tab.find("h1")).hasText("Jobs");
        assertThat(tab.field("Printed")).containsText("from thread 0");
        tab.show("jobs-launch");
    }

    /** Gives vector_add two tensors of three elements. */
    private void addUp(String a, String b) {
        List.of("a", "b").forEach(name -> editor.field(name, "starts as").selectOption("typed or stored"));
        editor.field("a", "tensor").fill(a);
        editor.field("b", "tensor").fill(b);
        editor.field("c", "shape").fill("3");
        editor.field("n", "number").fill("3");
    }
}
