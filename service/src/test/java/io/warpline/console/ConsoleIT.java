package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import io.warpline.web.Client;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An operator's steps through the console, in Chromium. */
class ConsoleIT extends ConsoleFixture {
    @Test
    void thePlaygroundRunsByKeyboardAndItsCurlLineGivesTheSameAnswer() throws Exception {
        open("devices");
        assertThat(tab.find(".badge")).isVisible();
        do {
            tab.page().keyboard().press("Tab");
        } while (!tab.find(":focus").textContent().equals("Playground"));
        tab.page().keyboard().press("Enter");
        assertThat(tab.field("Op")).hasValue("matmul");
        tab.show("playground-empty");
        for (String key : List.of("Tab", "Tab", "Tab", "Control+a")) {
            tab.page().keyboard().press(key);
        }
        tab.page().keyboard().type("[[2, 0], [0, 2]]\n");

        assertThat(tab.find(".values span")).hasText(new String[] {"10", "12", "14", "16"});
        assertThat(runCurlLine().at("/outputs/result/data").toString()).isEqualTo("[[10.0,12.0],[14.0,16.0]]");
        tab.show("playground");
    }

    @Test
    void thePlaygroundSendsEveryOpsExampleAsTheCatalogueHasIt() {
        open("playground");
        for (JsonNode op : client.get("/v1/ops").json().get("ops")) {
            if (op.get("name").asString().equals("launch")) {
                continue; // It has a view of its own.
            }
            tab.field("Op").selectOption(op.get("name").asString());
            String line = tab.find(".command pre").textContent();

            assertThat(line).contains("/v1/ops/" + op.get("name").asString() + " ");
            assertThat(JsonMapper.shared().readTree(line.substring(line.indexOf('{'), line.lastIndexOf('\''))))
                    .as(line)
                    .isEqualTo(JsonMapper.shared()
                            .readTree(op.get("example").toString().replaceAll("\\.0\\b", "")));
        }
    }

    @Test
    void longIntegersAndListsPassThroughThePlaygroundUnchanged() {
        open("playground/sum");
        tab.field("x").fill("{\"dtype\": \"int64\", \"data\": [[9007199254740993, 2]]}");
        tab.field("axis").fill("0, 1");
        tab.press("Run");

        assertThat(tab.find(".values")).hasText("9007199254740995");
    }

    @Test
    void theBrowserItselfRefusesToParseAStringAsMarkup() {
        Page page = tab.page().context().browser().newPage();
        page.navigate("http://127.0.0.1:" + SERVICE.port());

        assertThatThrownBy(() -> page.evaluate("document.body.innerHTML = '<b>bold</b>'"))
                .hasMessageContaining("TrustedHTML");
        page.close();
    }

    @Test
    void aTensorIsUploadedPreviewedDownloadedAndDeleted() {
        byte[] npy = Client.npy("float32", "[[1, 2, 3], [4, 'NaN', 6]]");
        open("tensors");
        assertThat(tab.find(".empty")).containsText("No stored tensors");
        tab.show("tensors-empty");
        upload("my weights (1).npy", npy);

        assertThat(tab.field("Heat map")).isVisible();
        assertThat(tab.page().waitForDownload(() -> tab.press("Download .npy")).path())
                .hasBinaryContent(npy);
        tab.show("tensors");

        // A poll of the tensor may be on its way as it is deleted.
        tab.provokes(404);
        tab.press("Delete my_weights_1");
        tab.press("Delete");
        assertThat(tab.find(".empty")).containsText("No stored tensors");
    }

    @Test
    void jobsShowTheirProgressAndPhasesAndCanBeCancelled() {
        open("jobs");
        assertThat(tab.find(".empty")).containsText("No background jobs");
        tab.show("jobs-empty");
        String done = submit("/v1/ops/sum", "{'x': [1, 2, 4]}");
        String failed = submit("/v1/ops/take", "{'x': [1, 2], 'indices': {'dtype': 'int32', 'data': [7]}}");
        String slow = submitEndless();

        assertThat(row(slow)).containsText(Pattern.compile("running[1-9]\\d*/992"));
        row(done).locator(".item").click();
        assertThat(tab.find(".phases")).hasAttribute("aria-label", Pattern.compile("decode .*compute "));
        assertThat(tab.find(".values")).hasText("7");
        tab.show("jobs");

        tab.press("Cancel " + slow);
        tab.press("Cancel the job");
        assertThat(row(slow)).containsText("cancelled");
        assertThat(statusOf(slow)).isEqualTo("cancelled");
        tab.field("Status").selectOption("failed");
        assertThat(row(done)).hasCount(0);
        row(failed).locator(".item").click();
        assertThat(tab.alert()).containsText("invalid_data");
        tab.show("jobs-error");
        tab.provokes(404);
        tab.press("Forget " + failed);
        tab.press("Forget the job");
        assertThat(tab.find(".empty")).containsText("No job is failed");
    }

    @Test
    void aLaunchIsDrawnAsBlocksOfWarps() {
        open("threads");
        assertThat(tab.find(".block")).hasCount(6);
        tab.field("Grid").fill("2 x 2");
        tab.field("Block").fill("8, 5");
        tab.press("Launch");

        assertThat(tab.find(".block strong"))
                .hasText(new String[] {"Block (0, 0)", "Block (1, 0)", "Block (0, 1)", "Block (1, 1)"});
        assertThat(tab.find(".warp")).hasCount(8);
        assertThat(tab.find(".idle")).hasCount(4 * 24);
        tab.field("The grid").press("End");
        assertThat(tab.find("output")).hasText("Global index 159: block (1, 1), thread (7, 4), warp 1, lane 7");
        tab.show("threads");

        tab.field("Grid").fill("100000");
        tab.press("Launch");
        assertThat(tab.alert()).containsText("Too many threads to draw");
    }

    @Test
    void blocksThatRanOnOneSmShareAColour() {
        String reply = """
                {"device": "cuda:0", "outputs": {"result": {"data":
                  [[0, 0, 0, 0, 0, 7, 0], [1, 1, 0, 0, 0, 9, 1], [2, 2, 0, 0, 0, 7, 2]]}}}""";
        tab.page().route("**/thread_map", route -> route.fulfill(new Route.FulfillOptions().setBody(reply)));
        open("threads");

        assertThat(tab.find(".block .row small")).hasText(new String[] {"SM 7", "SM 9", "SM 7"});
        List<?> colours = (List<?>) tab.find("i[data-index]")
                .evaluateAll("cells => cells.map(cell => getComputedStyle(cell).backgroundColor)");
        assertThat(colours.get(0)).isEqualTo(colours.get(2)).isNotEqualTo(colours.get(1));
    }

    @Test
    void theLabPlotsWhatItMeasuredAndSaysWhatItCannotRun() {
        open("lab/matmul-ladder");
        tab.field("n").fill("64");
        tab.field("repeats").fill("1");
        tab.press("Run");
        assertThat(tab.find(".finding")).not().isEmpty();
        assertThat(tab.find(".bars > div")).hasCount(tab.find("tbody tr").count());
        tab.show("lab-bars");

        tab.role(AriaRole.LINK, "gpu-vs-cpu").click();
        assertThat(tab.find("h2").first()).hasText("gpu-vs-cpu");
        tab.field("n").fill("64");
        tab.field("repeats").fill("1");
        tab.press("Run");
        assertThat(tab.find(".experiment canvas")).isVisible();
        tab.show("lab-lines");

        tab.page().getByText("coalescing").click();
        assertThat(tab.find(".empty")).containsText("cpu: it needs a GPU");
        tab.show("lab-unavailable");
    }

    @Test
    void theThemeFollowsTheSystemUntilAnotherIsChosen() {
        tab.page().emulateMedia(new Page.EmulateMediaOptions().setColorScheme(ColorScheme.DARK));
        open("playground");
        assertThat(tab.find("body")).hasCSS("background-color", "rgb(14, 18, 23)");

        tab.press("Light theme");
        tab.page().reload();
        assertThat(tab.find("body")).hasCSS("background-color", "rgb(244, 246, 248)");
    }
}
