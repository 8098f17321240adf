package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import io.warpline.web.Client;
import io.warpline.web.Service;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** The console of a service that has keys, and its actuator on a port of its own. */
class KeyPromptIT {
    private static final String SEARCH = "a-key-of-the-search-team";
    private static final String PRICING = "a-key-of-the-pricing-team";
    private static final String MONITOR = "a-key-of-the-monitor";

    @AutoClose
    private static final Service SERVICE = Service.start(
            "--management.server.port=0",
            "--warpline.auth.keys.search=" + SEARCH,
            "--warpline.auth.keys.pricing=" + PRICING,
            "--warpline.auth.monitor-key=" + MONITOR);

    @Test
    void itAsksUntilAKeyIsRightAndKeepsThatOutOfSight() {
        try (Tab tab = open("playground")) {
            assertThat(prompt(tab)).containsText("This service needs a key");
            tab.show("key");
            type(tab, "a-wrong-key");
            assertThat(prompt(tab)).containsText("That key was not accepted");
            type(tab, " " + SEARCH + " ");
            assertThat(tab.field("Op")).hasValue("matmul");

            tab.page().reload();
            tab.press("Run");
            assertThat(tab.find(".values span")).hasText(new String[] {"19", "22", "43", "50"});
            assertThat(tab.find(".command pre")).containsText("Bearer $WARPLINE_KEY");
            assertThat(tab.page().content() + tab.page().url()).doesNotContain(SEARCH);
            assertThat(tab.page().context().storageState())
                    .as("cookies and what outlasts the tab")
                    .doesNotContain(SEARCH);

            tab.press("Key: search");
            tab.press("Forget the key");
            assertThat(prompt(tab)).containsText("This service needs a key");
        }
    }

    @Test
    void aMistypedKeyLeavesTheWorkingOneAndItsWork() {
        try (Tab tab = open("playground/abs")) {
            type(tab, PRICING);
            tab.field("x").fill("[-7]");
            tab.press("Key: pricing");
            type(tab, PRICING + "x");
            assertThat(prompt(tab)).containsText("That key was not accepted. The one in use is kept.");
            tab.press("Cancel");
            tab.press("Run");

            assertThat(tab.find(".values")).hasText("7");
        }
    }

    @Test
    void aPromptThatWasClosedIsOfferedByEveryView() {
        try (Tab tab = open("devices")) {
            assertThat(prompt(tab)).isVisible();
            tab.page().keyboard().press("Escape");
            for (String view :
                    new String[] {"Jobs", "Tensors", "Programs", "Playground", "Builder", "Lab", "Threads", "Devices"
                    }) {
                tab.role(AriaRole.LINK, view).click();
                assertThat(tab.find("h1")).hasText(view);
                assertThat(tab.alert()).containsText("unauthorized");
                assertThat(prompt(tab)).isHidden();
            }
            tab.press("Enter a key");
            type(tab, SEARCH);

            assertThat(tab.field("Jobs")).isVisible();
        }
    }

    @Test
    void filesTravelWithTheKeyAndAnotherKeyShowsAnotherTenant() {
        byte[] npy = Client.npy("float32", "[1, 2, 3]");
        try (Tab tab = open("tensors")) {
            type(tab, SEARCH);
            assertThat(tab.find(".empty")).containsText("No stored tensors");
            tab.field("File").setInputFiles(new FilePayload("corpus.npy", "application/octet-stream", npy));
            tab.press("Upload");
            assertThat(tab.page()
                            .waitForDownload(() -> tab.press("Download .npy"))
                            .path())
                    .hasBinaryContent(npy);

            tab.field("Name").fill("a-draft");
            tab.press("Key: search");
            type(tab, PRICING);
            assertThat(tab.find(".caller")).hasText("Key: pricing");
            assertThat(tab.field("Name")).isEmpty();
            assertThat(tab.find(".empty")).containsText("No stored tensors");
            assertThat(tab.find("main")).not().containsText("corpus");
        }
    }

    @Test
    void theMonitorKeyShowsTheDevicesAndNoJobs() {
        try (Tab tab = open("devices")) {
            tab.provokes(403);
            type(tab, MONITOR);
            assertThat(tab.field("Jobs")).isVisible();

            tab.role(AriaRole.LINK, "Jobs").click();
            assertThat(tab.alert()).containsText("forbidden");
            assertThat(tab.role(AriaRole.BUTTON, "Enter a key")).isVisible();
        }
    }

    private static Tab open(String view) {
        Tab tab = Chromium.newTab();
        tab.provokes(401);
        tab.open(SERVICE.port(), "/#/" + view);
        return tab;
    }

    private static Locator prompt(Tab tab) {
        return tab.find("dialog");
    }

    /** By keyboard alone, since the prompt takes the focus. */
    private static void type(Tab tab, String key) {
        assertThat(prompt(tab).locator("input")).isFocused();
        tab.page().keyboard().type(key + "\n");
    }
}
