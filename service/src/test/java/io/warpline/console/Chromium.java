package io.warpline.console;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType.LaunchOptions;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import io.warpline.Installed;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The Chromium on the PATH, driven through the Node.js on the PATH. All tests share one, which starts with its first tab. */
public final class Chromium {
    /** Only a failing test waits this long. */
    static final double PATIENCE_MS = Integer.getInteger("patienceMs", 90_000);

    private static final List<String> FLAGS =
            List.of("--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

    private static Browser browser;

    private Chromium() {}

    /** Opens a tab with no history, or skips the test where a program is missing. */
    public static Tab newTab() {
        return new Tab(browser().newPage(new Browser.NewPageOptions().setViewportSize(1360, 800)));
    }

    /** The same, with a phone's screen and touch. */
    static Tab newPhoneTab() {
        var phone = new Browser.NewPageOptions().setViewportSize(360, 640).setHasTouch(true);
        return new Tab(browser().newPage(phone));
    }

    private static synchronized Browser browser() {
        if (browser == null) {
            Path chromium = Installed.require("chromium");
            String node = Installed.require("node", "--version", "20.0").toString();
            Playwright playwright = Playwright.create(new Playwright.CreateOptions()
                    .setEnv(Map.of("PLAYWRIGHT_NODEJS_PATH", node, "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
            Runtime.getRuntime().addShutdownHook(new Thread(playwright::close));
            browser = playwright
                    .chromium()
                    .launch(new LaunchOptions().setExecutablePath(chromium).setArgs(FLAGS));
            PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MS);
        }
        return browser;
    }
}
