package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.AriaRole;
import io.warpline.web.Client;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The page never says what is not so. */
class CurrentStateIT extends ConsoleFixture {
    private static final Pattern CALLS = Pattern.compile("/(v1|actuator)/");

    @Test
    void anUploadThatIsAllSentCannotBeStopped() {
        open("tensors");
        sendToChromium("Fetch.enable", "{patterns: [{urlPattern: '*/v1/tensors/sent', requestStage: 'Response'}]}");
        upload("sent.json", Client.json("[1]"));

        assertThat(tab.find("main")).containsText("Writing sent to disk");
        assertThat(tab.role(AriaRole.BUTTON, "Stop")).hasCount(0);
    }

    @Test
    void aStopThatCameTooLateSaysSo() {
        open("tensors");
        hold("**/v1/tensors/late");
        upload("late.json", Client.json("[1]"));
        assertThat(tab.role(AriaRole.BUTTON, "Stop")).isVisible();
        put("late", "[1]");
        tab.press("Stop");

        assertThat(tab.notice("You stopped the upload, but late was written")).isVisible();
    }

    @Test
    void aResultIsMarkedOnceItsFormHasChanged() {
        open("playground/sum");
        tab.field("x").fill("[1, 2]");
        tab.field("axis").fill("0");
        tab.press("Run");
        assertThat(tab.find(".values")).hasText("3");

        tab.field("x").fill("[1, 5]");
        assertThat(tab.notice("The form has changed")).isVisible();
        assertThat(tab.find(".stale .badge")).hasText("succeeded");
        tab.show("playground-outdated");
        tab.field("x").fill("[1, 2]");
        assertThat(tab.find(".stale")).hasCount(0);

        tab.visit("Threads");
        assertThat(tab.find(".block")).hasCount(6);
        tab.field("Grid").fill("2");
        assertThat(tab.find(".stale .block")).hasCount(6);
    }

    @Test
    void aBackgroundRunIsFollowedToItsEnd() {
        open("playground/abs");
        tab.field("x").fill("[-4]");
        tab.field("In the background").check();
        tab.press("Run");

        assertThat(tab.find(".outcome .badge")).hasText("succeeded");
        assertThat(tab.find(".values")).hasText("4");
    }

    @Test
    void theWaitInTheBackgroundQueueCountsAsQueueing() {
        String job = """
                {"id": "J", "status": "succeeded", "progress": {"done": 1, "total": 1},
                 "createdAt": "2026-01-01T10:00:00Z", "startedAt": "2026-01-01T10:00:20Z",
                 "finishedAt": "2026-01-01T10:00:21Z", "timings": {"queueMs": 81, "computeMs": 919, "totalMs": 1000}}""";
        tab.page().route("**/v1/jobs/J", route -> route.fulfill(new Route.FulfillOptions().setBody(job)));
        open("jobs/J");

        assertThat(tab.find(".detail .legend")).containsText("queue 20.1 s");
        assertThat(tab.find(".detail")).containsText("21 s");
    }

    @Test
    void aJobThatIsQueuedAfterAnotherSaysWhichUntilThatEnds() {
        String first = submitEndless();
        open("jobs/" + submit("/v1/ops/abs?after=" + first, "{'x': [1]}"));
        assertThat(tab.find(".detail")).containsText("It waits for " + first);

        client.post("/v1/jobs/" + first + "/cancel", "").expect(200);
        assertThat(tab.alert()).containsText("dependency_failed");
        assertThat(tab.find(".detail")).not().containsText("It waits for");
    }

    @Test
    void devicesCountsTheJobsInTheBackgroundQueue() {
        open("devices");
        submitEndless();

        assertThat(tab.notice("Background jobs, of all tenants: 1 running, and 0 queued"))
                .isVisible();
    }

    @Test
    void aServiceThatHangsIsNoticedAndItsDevicesAreNoLongerCalledServing() {
        open("devices");
        assertThat(tab.find(".badge")).hasText("serving");
        List<Route> held = new ArrayList<>();
        tab.page().route(CALLS, held::add);

        assertThat(tab.find(".outage")).containsText("The service is not answering");
        assertThat(tab.find(".stale .badge")).hasText("unknown");
        tab.show("devices-hung");
        tab.page().route(CALLS, Route::resume);
        List.copyOf(held).forEach(Route::resume);
        assertThat(tab.find(".badge")).hasText("serving");
        assertThat(tab.find(".outage")).hasCount(0);
    }

    @Test
    void theErrorsOfAnOutageGoWhenTheServiceIsBack() {
        tab.provokes("ERR_FAILED");
        open("playground/abs");
        tab.field("x").fill("[-3]");
        tab.page().route(CALLS, Route::abort);
        tab.press("Run");
        assertThat(tab.alert()).containsText("The service can't be reached");
        assertThat(tab.find(".outage")).containsText("What you see is as it was at");
        for (String view : List.of("Devices", "Jobs", "Tensors", "Builder", "Lab", "Threads", "Playground")) {
            tab.visit(view);
            assertThat(tab.alert()).containsText("The service can't be reached");
        }
        tab.page().unrouteAll();

        assertThat(tab.notice("The service is back")).isVisible();
        assertThat(tab.alert()).hasCount(0);
        assertThat(tab.find(".outage")).hasCount(0);
        assertThat(tab.field("x")).hasValue("[-3]");
    }

    @Test
    void deletingTheOnlyRowOfTheLastPageShowsThePageBefore() {
        putAll(IntStream.rangeClosed(10, 30).mapToObj(number -> "t" + number).toList());
        open("tensors");
        tab.press("Next page");
        tab.press("Delete t30");
        tab.press("Delete");

        assertThat(tab.find("tbody tr")).hasCount(20);
        assertThat(tab.find("main")).not().containsText("No stored tensors");
    }

    @Test
    void aNumberThatAlsoNamesATensorIsNeverGuessedAt() {
        put("1", "[10]");
        put("2", "[20]");
        open("playground/add");
        tab.field("a").fill("1");
        tab.field("b").fill("2");
        tab.press("Run");
        assertThat(tab.alert()).containsText("1 is a number, and also a stored tensor");
        assertThat(tab.writes()).isEmpty();

        tab.press("Use the tensor 1");
        tab.press("Use the number 2");
        tab.press("Run");
        assertThat(tab.find(".values")).hasText("12");
    }

    @Test
    void aCommaInALargeNumberIsNotReadAsAList() {
        open("threads");
        assertThat(tab.find(".block")).hasCount(6);
        tab.field("Grid").fill("1");
        tab.field("Block").fill("1,024");
        tab.press("Launch");
        assertThat(tab.find("h2")).containsText("1,024 threads");

        tab.field("Block").fill("2,256");
        assertThat(tab.noteOf("Block")).containsText("Write 2256, or 2, 256");
    }
}
