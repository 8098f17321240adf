package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.assertions.LocatorAssertions.IsInViewportOptions;
import io.warpline.web.Client;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Work and input survive a change of view, and what matters is on the screen, on a phone too. */
class InSightIT extends ConsoleFixture {
    @Test
    void formsAndResultsSurviveAChangeOfView() {
        open("playground/abs");
        tab.field("x").fill("[-9]");
        tab.press("Run");
        assertThat(tab.find(".values")).hasText("9");
        tab.field("Op").selectOption("sum");
        tab.field("x").fill("[5]");
        tab.visit("Tensors");
        chooseFile("draft.json", Client.json("[1]"));
        tab.field("Search by name").fill("wei");
        tab.visit("Threads");
        tab.field("Block").fill("7");

        tab.visit("Playground");
        assertThat(tab.field("x")).hasValue("[5]");
        tab.field("Op").selectOption("abs");
        assertThat(tab.find(".values")).hasText("9");
        tab.visit("Threads");
        assertThat(tab.field("Block")).hasValue("7");
        tab.visit("Tensors");
        assertThat(tab.field("Search by name")).hasValue("wei");
        tab.press("Upload");
        assertThat(tab.find("main")).containsText("Stored draft.json as draft");
    }

    @Test
    void anUploadKeepsItsProgressThroughAChangeOfViewAndCanBeStopped() {
        open("tensors");
        sendToChromium(
                "Network.emulateNetworkConditions",
                "{offline: false, latency: 0, downloadThroughput: -1, uploadThroughput: 32000}");
        upload("slow.json", ("[" + "1,".repeat(4 << 20) + "1]").getBytes(UTF_8));
        tab.visit("Jobs");
        assertThat(tab.find("nav [data-work=working]")).hasText("Tensors");
        tab.visit("Tensors");

        assertThat(tab.find("main")).containsText("KiB of 8 MiB");
        tab.show("tensors-uploading");
        tab.press("Stop");
        assertThat(tab.find("main")).containsText("The upload was stopped.");
        client.get("/v1/tensors/slow").expect(404);
    }

    @Test
    void workThatEndsBehindAnotherViewKeepsItsOutcome() {
        tab.provokes(400);
        open("tensors");
        List<Route> uploads = hold("**/v1/tensors/broken");
        List<Route> experiments = hold("**/v1/experiments/*");
        upload("broken.json", Client.json("[1, "));
        tab.visit("Lab");
        tab.field("n").fill("8");
        tab.field("repeats").fill("1");
        tab.press("Run");
        tab.visit("Jobs");
        tab.page().waitForCondition(() -> !uploads.isEmpty() && !experiments.isEmpty());
        uploads.getFirst().resume();
        experiments.getFirst().resume();

        assertThat(tab.find("nav [data-work=failed]")).hasText("Tensors");
        tab.visit("Tensors");
        assertThat(tab.alert()).containsText("malformed_body");
        tab.visit("Lab");
        assertThat(tab.find(".finding")).not().isEmpty();
    }

    @Test
    void aFollowedJobStaysWhenItLeavesTheFilter() {
        String job = submitEndless();
        open("jobs");
        tab.field("Status").selectOption("running");
        row(job).locator(".item").click();
        tab.press("Cancel this job");
        tab.press("Cancel the job");

        assertThat(tab.find(".empty")).containsText("No job is running");
        assertThat(tab.find(".detail .badge")).hasText("cancelled");
    }

    @Test
    void anAppendLeavesThePreviewWhereItWas() {
        client.post("/v1/ops/arange", "{'stop': 10000, 'store': 'ramp'}").expect(200);
        open("tensors/ramp");
        tab.field("From row").fill("9000");
        tab.press("Show");
        assertThat(tab.find(".detail")).containsText("Rows 9,000 to 9,999 of 10,000");
        tab.field("Heat map").press("End");
        assertThat(tab.find("output")).hasText("[9999] = 9999");

        client.post("/v1/tensors/ramp/rows", "[20000]").expect(200);
        assertThat(tab.find(".heat .legend")).hasText("9,00020,000");
        assertThat(tab.find("output")).hasText("[9999] = 9999");
        tab.page().keyboard().press("ArrowRight");
        assertThat(tab.find("output")).hasText("[10000] = 20000");
    }

    @Test
    void aPhoneShowsEveryLinkAndNoViewIsWiderThanIt() {
        usePhone();
        tab.provokes(Tab.NO_COMPILER);
        put("a_long_name.".repeat(10), "[1]");
        finish("/v1/ops/sum", "{'x': [1]}");
        open("devices");
        assertThat(tab.find("nav a").first()).isVisible();
        for (Locator link : tab.find("nav a").all()) {
            tab.page().evaluate("scrollTo(0, 0)");
            assertThat(link).isInViewport(new IsInViewportOptions().setRatio(0.99));
            tab.visit(link.textContent());
            assertThat(tab.find(".busy")).hasCount(0);
            assertThat(tab.page().evaluate("document.documentElement.scrollWidth"))
                    .isEqualTo(360);
            tab.show("phone-" + link.textContent());
        }
    }

    @Test
    void aPhoneGoesToTheResultToTheFaultyFieldAndToAnError() {
        usePhone();
        tab.provokes(422);
        open("playground/matmul");
        tab.press("Run");
        assertThat(tab.find(".values")).isInViewport();

        tab.field("a").fill("[[1, 2, 3]]");
        tab.field("beta").press("Enter");
        assertThat(tab.field("b")).isFocused();
        assertThat(tab.noteOf("b")).containsText("3 columns need 3 rows");
        assertThat(tab.noteOf("b")).isInViewport();

        tab.provokes(412);
        putAll(IntStream.range(10, 30).mapToObj(number -> "t" + number).toList());
        tab.visit("Tensors");
        tab.press("Delete t29");
        put("t29", "[2]");
        tab.press("Delete");
        assertThat(tab.alert()).isInViewport();
    }

    @Test
    void aPhoneShowsALinkedRowAndTheReadoutOfTheLastThread() {
        usePhone();
        putAll(IntStream.range(10, 40).mapToObj(number -> "t" + number).toList());
        open("tensors/t35");
        assertThat(tab.find(".detail h2")).containsText("t35");
        assertThat(tab.find(".detail h2")).isInViewport();

        tab.visit("Threads");
        assertThat(tab.find(".block")).hasCount(6);
        tab.field("Grid").fill("20");
        tab.press("Launch");
        assertThat(tab.find(".block")).hasCount(20);
        tab.field("The grid").press("End");
        assertThat(tab.find("output")).containsText("Global index 2239");
        assertThat(tab.find(".pointed")).isInViewport();
        assertThat(tab.find("output")).isInViewport();
    }
}
