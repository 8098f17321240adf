package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.options.AriaRole;
import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.web.Service;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Writing and compiling kernels, with NVRTC and no GPU. */
class KernelsViewIT extends ConsoleFixture {
    private static final Path EXAMPLES = Path.of("../examples/kernels");
    private static final String FAULTY = """
            __global__ void scale(float* x) {
            int unused;
            x[0] = factor;
            }""";

    @BeforeAll
    static void requireNvrtc() {
        TestNvrtc.openOrSkip();
    }

    @Test
    void everyExampleOpensAsItsFileWithArgumentsThatPassTheChecks() throws IOException {
        KernelEditor editor = KernelEditor.open(tab, SERVICE.port());
        assertThat(tab.notice("no GPU")).containsText("only compiles");
        assertThat(tab.role(AriaRole.BUTTON, "Run")).hasCount(0);
        tab.show("kernels");

        List<Path> files;
        try (var listed = Files.list(EXAMPLES)) {
            files = listed.filter(file -> file.toString().endsWith(".cu")).toList();
        }
        assertThat(tab.find(".examples button")).hasCount(files.size());
        for (Path file : files) {
            editor.openExample(file.getFileName().toString().replace(".cu", ""));
            assertThat(editor.source()).isEqualTo(Files.readString(file));
            assertThat(editor.result()).containsText("compiled");
            assertThat(editor.result().locator(".notice")).hasCount(0);
        }
    }

    @Test
    void theBlockReachesATemplateAndTheArchitectureReachesThePtx() throws Exception {
        KernelEditor editor = KernelEditor.open(tab, SERVICE.port());
        editor.openExample("tiled_product");
        assertThat(editor.figure("Shared memory")).hasText("2 KiB");
        tab.field("block").fill("32 x 32");
        tab.field("architecture").fill("sm_80");
        assertThat(tab.find(".result .stale")).isVisible();
        tab.press("Compile");

        assertThat(editor.figure("Shared memory")).hasText("8 KiB");
        assertThat(editor.result()).containsText("grid 32 × 32 × 1");
        assertThat(tab.field("PTX")).containsText(".target sm_80");
        assertThat(runCurlLine().at("/outputs/my-kernel.c/shape").toString()).isEqualTo("[1024,1024]");
    }

    @Test
    void errorsAndWarningsAreMarkedOnTheirLinesUntilTheyAreMended() {
        tab.provokes(422);
        KernelEditor editor = KernelEditor.open(tab, SERVICE.port());
        editor.write(FAULTY);
        tab.page().keyboard().press("Control+Enter");

        assertThat(tab.find(".has-error pre")).containsText("x[0] = factor;");
        assertThat(tab.find(".has-error .mark")).hasText("error: identifier \"factor\" is undefined");
        assertThat(tab.field("Compiler's log")).containsText("kernel.cu(3)");
        tab.show("kernels-error");

        // The cursor has gone to the line at fault.
        tab.page().keyboard().type("float factor = 2; ");
        tab.page().waitForCondition(() -> editor.source().contains("\nfloat factor = 2; x[0]"));
        tab.page().keyboard().press("Control+Enter");
        assertThat(tab.find(".has-error")).hasCount(0);
        assertThat(tab.find(".has-warning pre")).containsText("int unused;");
    }

    @Test
    void theArgumentsFollowTheSignatureAndAreCheckedAgainstIt() {
        tab.provokes(422);
        put("doubles", "[1, 2]");
        KernelEditor editor = KernelEditor.open(tab, SERVICE.port());
        editor.write("""
                __global__ void __launch_bounds__(256) mix(const float* __restrict__ a, /* void* x, */ void* raw,
                short count, unsigned int, int table[]) {}""");
        tab.press("Compile");
        assertThat(tab.find(".argument strong")).hasText(new String[] {"a", "raw", "count", "arg4", "table"});
        assertThat(editor.field("a", "shape")).hasValue("4194304");
        assertThat(editor.result()).containsText("Fill in the dtype of raw.");

        editor.field("raw", "dtype").selectOption("uint8");
        editor.field("count", "number").fill("70000");
        editor.field("arg4", "number").fill("1");
        tab.press("Compile");
        assertThat(tab.alert()).containsText("argument 3 of mix");

        editor.field("count", "number").fill("7");
        editor.field("a", "starts as").selectOption("typed or stored");
        editor.field("a", "tensor").fill("doubles");
        tab.press("Compile");
        assertThat(tab.alert()).containsText("takes float32, not float64");

        editor.field("a", "tensor").fill("1, 2");
        tab.press("Compile");
        assertThat(editor.result()).containsText(Pattern.compile("rawuint8, 1,024.*tableint32, 1,024"));
    }

    @Test
    void aUsersSourceSurvivesAChangeOfViewAndIsReplacedOnlyAfterAQuestion() {
        List<String> requested = new ArrayList<>();
        tab.page().onRequest(request -> requested.add(request.url()));
        open("playground");
        assertThat(tab.field("Op")).isVisible();
        assertThat(requested).noneMatch(url -> url.contains("codemirror"));

        KernelEditor editor = KernelEditor.open(tab, SERVICE.port());
        String example = editor.source();
        editor.write("// mine");
        tab.visit("Jobs");
        tab.visit("Kernels");
        assertThat(tab.find(".CodeMirror")).containsText("// mine");
        tab.press("hello");
        assertThat(tab.question()).containsText("Replace your source with hello?");
        tab.press("No, keep it");
        assertThat(editor.source()).isEqualTo("// mine");
        tab.field("Source").press("Control+z");
        tab.page().waitForCondition(() -> editor.source().equals(example));

        editor.write("// mine again");
        tab.visit("Jobs");
        drop("own.cu", "__global__ void own(int* x) {}\r\n");
        tab.press("Replace");
        assertThat(editor.result()).containsText("own");
        assertThat(editor.field("x", "output")).isChecked();
    }

    @Test
    void tabLeavesTheEditorInBothDirections() {
        KernelEditor editor = KernelEditor.open(tab, SERVICE.port());
        String example = editor.source();
        tab.role(AriaRole.BUTTON, "racy_sum").press("Tab");
        assertThat(tab.field("Source")).isFocused();
        assertThat(tab.find(".CodeMirror")).hasCSS("outline-style", "solid");
        tab.page().keyboard().press("Tab");
        assertThat(tab.role(AriaRole.BUTTON, "Compile")).isFocused();
        tab.page().keyboard().press("Shift+Tab");
        tab.page().keyboard().press("Shift+Tab");
        assertThat(tab.role(AriaRole.BUTTON, "racy_sum")).isFocused();
        assertThat(editor.source()).isEqualTo(example);
    }

    @Test
    void aPhoneGoesToTheResultAndToTheLineAtFault() {
        usePhone();
        tab.provokes(422);
        KernelEditor editor = KernelEditor.open(tab, SERVICE.port());
        tab.press("Compile");
        assertThat(editor.figure("Registers")).isInViewport();

        editor.write(FAULTY);
        tab.field("block").press("Enter");
        assertThat(tab.find(".has-error .mark")).isInViewport();
        assertThat(tab.page().evaluate("document.documentElement.scrollWidth")).isEqualTo(360);
        tab.show("phone-kernels-error");
    }

    @Test
    void aTenantWhoMayNotLaunchIsToldWhoCanAllowIt() {
        tab.provokes(403);
        try (var service = Service.start("--warpline.kernels.tenants=research")) {
            tab.open(service.port(), "/#/kernels");
            assertThat(tab.notice("warpline.kernels.tenants")).containsText("The tenant default may not");
            tab.page().navigate("about:blank");
        }
    }

    @Test
    void thePlaygroundAndTheBuilderSendALaunchToThisView() {
        open("builder");
        tab.field("Find an op").fill("my cuda kernel");
        tab.field("Find an op").press("Enter");
        assertThat(tab.notice("under Kernels")).isVisible();
        assertThat(tab.find(".step")).hasCount(0);

        tab.visit("Playground");
        tab.field("Op").selectOption("launch");
        tab.role(AriaRole.LINK, "Write and run it under Kernels").click();
        assertThat(tab.find(".CodeMirror")).containsText("vector_add");
    }
}
