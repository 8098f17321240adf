package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.gson.JsonParser;
import com.microsoft.playwright.Dialog;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.assertions.LocatorAssertions.IsInViewportOptions;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import com.microsoft.playwright.options.FilePayload;
import io.warpline.Installed;
import io.warpline.web.Client;
import io.warpline.web.LongJob;
import io.warpline.web.Service;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** An operator's steps through the console, in Chromium. */
class ConsoleIT {
    private static final String MARKUP = "<img src=x><b>bold</b>";

    @AutoClose
    private static final Service SERVICE = Service.start();

    @AutoClose
    private static final Chromium CHROMIUM = new Chromium();

    private final Client client = SERVICE.client();
    private Tab tab;

    @BeforeEach
    void openTab() {
        tab = CHROMIUM.newTab();
    }

    @AfterEach
    void closeTab() {
        if (tab != null) {
            tab.close();
        }
    }

    @Test
    void thePlaygroundRunsByKeyboardAndItsCurlLineGivesTheSameAnswer() throws Exception {
        open("devices");
        for (int link = 0; link < 5; link++) {
            tab.page().keyboard().press("Tab");
        }
        tab.page().keyboard().press("Enter");
        assertThat(tab.field("Op")).hasValue("matmul");
        tab.show("playground-empty");
        for (String key : List.of("Tab", "Tab", "Control+a")) {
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
    void thePlaygroundRefusesADecimalCommaAndKeepsAFloatsPoint() {
        open("playground/scale");
        tab.field("x").fill("{\"dtype\": \"uint8\", \"data\": [200]}");
        tab.field("alpha").fill("0,5");
        assertThat(tab.find("input:invalid")).hasAttribute("name", "alpha");
        tab.field("alpha").fill("2.");
        tab.press("Run");

        assertThat(tab.find(".values")).hasText("400");
    }

    @Test
    void markupInAnErrorIsShownAsTextAndQuotedForTheShell() throws Exception {
        tab.provokes(422);
        open("playground/abs");
        tab.field("x").fill(MARKUP + "it's $HOME");
        tab.press("Run");

        assertThat(tab.alert()).containsText(MARKUP);
        assertThat(tab.find("main img, main b")).hasCount(0);
        assertThat(tab.alert()).containsText(runCurlLine().get("detail").asString());
        tab.show("playground-error");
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

        tab.field("Heat map").press("ArrowDown");
        assertThat(tab.find("output")).hasText("[1, 0] = 4");
        tab.field("Heat map").press("ArrowRight");
        assertThat(tab.find("output")).hasText("[1, 1] = NaN");
        assertThat(List.of(pixel(0, 0), pixel(1, 1), pixel(2, 1)))
                .as("the lowest value, NaN and the highest")
                .containsExactly("68,1,84,255", "255,61,113,255", "253,231,37,255");
        assertThat(tab.page().waitForDownload(() -> tab.press("Download .npy")).path())
                .hasBinaryContent(npy);
        tab.show("tensors");

        tab.provokes(412);
        upload("my weights (1).npy", Client.npy("int8", "[1]"));
        assertThat(tab.alert()).containsText("Replace if it exists");
        tab.provokes(400);
        upload("notes.txt", MARKUP.getBytes(UTF_8));
        assertThat(tab.alert()).containsText("malformed_body");
        tab.show("tensors-error");

        tab.page().onceDialog(Dialog::accept);
        tab.press("Delete my_weights_1_");
        assertThat(tab.find(".empty")).containsText("No stored tensors");
    }

    @Test
    void anUploadShowsItsProgressAndCanBeStopped() {
        open("tensors");
        var network = tab.page().context().newCDPSession(tab.page());
        network.send("Network.enable");
        network.send(
                "Network.emulateNetworkConditions",
                JsonParser.parseString("{offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 16000}")
                        .getAsJsonObject());
        upload("slow.json", ("[" + "1,".repeat(2 << 20) + "1]").getBytes(UTF_8));

        assertThat(tab.role(AriaRole.PROGRESSBAR, "Upload")).hasAttribute("value", Pattern.compile("^[1-9]"));
        assertThat(tab.find("main")).containsText("KiB of 4 MiB");
        tab.show("tensors-uploading");
        tab.press("Stop");
        assertThat(tab.find("main")).containsText("The upload was stopped.");
        client.get("/v1/tensors/slow").expect(404);
    }

    @Test
    void aLongTensorIsPreviewedAWindowAtATime() {
        client.post("/v1/ops/arange", "{'stop': 10000, 'store': 'ramp'}").expect(200);
        try {
            open("tensors/ramp");
            tab.field("From row").fill("9000");
            tab.press("Show");
            assertThat(tab.find("main")).containsText("Rows 9,000 to 9,999 of 10,000");
            tab.field("Heat map").press("End");

            assertThat(tab.find("output")).hasText("[9999] = 9999");
        } finally {
            tab.page().navigate("about:blank");
            client.send("DELETE", "/v1/tensors/ramp", new byte[0]).expect(204);
        }
    }

    @Test
    void jobsShowTheirProgressAndPhasesAndCanBeCancelled() {
        open("jobs");
        assertThat(tab.find(".empty")).containsText("No background jobs");
        tab.show("jobs-empty");
        String done = submit("/v1/ops/sum", "{'x': [1, 2, 4]}");
        String failed = submit("/v1/ops/take", "{'x': [1, 2], 'indices': {'dtype': 'int32', 'data': [7]}}");
        String slow = submit("/v1/jobs", LongJob.document(990, "").replace("[1024, 1024]", "[2048, 2048]"));

        assertThat(row(slow)).containsText(Pattern.compile("running[1-9]\\d*/992"));
        assertThat(row(done).locator(".phases")).hasAttribute("aria-label", Pattern.compile("decode .*compute "));
        row(done).locator(".link").click();
        assertThat(tab.find(".values")).hasText("7");
        tab.show("jobs");

        tab.press("Cancel " + slow);
        assertThat(row(slow)).containsText("cancelled");
        assertThat(client.get("/v1/jobs/" + slow).json().get("status").asString())
                .isEqualTo("cancelled");
        tab.field("Status").selectOption("failed");
        assertThat(row(done)).hasCount(0);
        row(failed).locator(".link").click();
        assertThat(tab.alert()).containsText("invalid_data");
        tab.show("jobs-error");
        tab.press("Forget " + failed);
        assertThat(tab.find(".empty")).containsText("No job is failed");
    }

    @Test
    void aLaunchIsDrawnAsBlocksOfWarps() {
        open("threads");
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
        assertThat(tab.find(".empty")).containsText("Too many threads to draw");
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
    void aPhoneShowsEveryLinkAndTheResultOfARun() {
        tab.page().setViewportSize(360, 640);
        open("playground");
        assertThat(tab.find("nav a")).hasCount(6);
        for (Locator link : tab.find("nav a").all()) {
            assertThat(link).isInViewport(new IsInViewportOptions().setRatio(0.99));
        }
        tab.press("Run");

        assertThat(tab.find(".values")).isInViewport();
        assertThat(tab.page().evaluate("document.documentElement.scrollWidth")).isEqualTo(360);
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

        tab.press("gpu-vs-cpu");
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
    void aViewSaysWhenTheServiceIsGoneAndRecovers() {
        tab.provokes("ERR_FAILED");
        tab.page().route(Pattern.compile("/(v1|actuator)/"), Route::abort);
        for (String view : List.of("jobs", "tensors", "playground", "lab", "threads", "devices")) {
            open(view);
            assertThat(tab.find("h1")).hasText(Pattern.compile(view, Pattern.CASE_INSENSITIVE));
            assertThat(tab.alert()).containsText("The service can't be reached");
            tab.show(view + "-unreachable");
        }
        tab.page().unrouteAll();

        assertThat(tab.alert()).hasCount(0);
        assertThat(tab.field("Jobs")).isVisible();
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

    @Test
    void swaggerUiCallsTheService() {
        tab.open(SERVICE.port(), "/docs");
        tab.find("[id$='-listOps'] .opblock-summary-control").click();
        tab.press("Execute");

        assertThat(tab.find(".live-responses-table .response .response-col_status"))
                .hasText("200");
    }

    private void open(String view) {
        tab.open(SERVICE.port(), "/#/" + view);
    }

    private void upload(String name, byte[] content) {
        tab.field("File").setInputFiles(new FilePayload(name, "text/html", content));
        tab.press("Upload");
    }

    private String pixel(int x, int y) {
        String read = "canvas => canvas.getContext('2d').getImageData(%d, %d, 1, 1).data.join()".formatted(x, y);
        return (String) tab.find(".map canvas").evaluate(read);
    }

    private String submit(String path, String body) {
        return client.post(path, body, "Prefer", "respond-async")
                .expect(202)
                .json()
                .get("id")
                .asString();
    }

    private Locator row(String job) {
        return tab.find("tr:has([title='" + job + "'])");
    }

    private JsonNode runCurlLine() throws Exception {
        Installed.require("curl");
        var shell = new ProcessBuilder("sh", "-c", tab.find(".command pre").textContent());
        shell.environment().put("no_proxy", "*");
        return JsonMapper.shared().readTree(shell.start().getInputStream().readAllBytes());
    }
}
