package io.warpline.console;

import com.microsoft.playwright.Browser;
import com.microsoft.playwright.BrowserType.LaunchOptions;
import com.microsoft.playwright.Playwright;
import com.microsoft.playwright.assertions.PlaywrightAssertions;
import io.warpline.Installed;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** The Chromium on the PATH, driven through the Node.js on the PATH. It starts with its first tab. */
public final class Chromium implements AutoCloseable {
    /** Only a failing test waits this long. */
    static final double PATIENCE_MS = 90_000;

    private static final List<String> FLAGS =
            List.of("--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1");

    private Playwright playwright;
    private Browser browser;

    /** Opens a tab with no history, or skips the test where a program is missing. */
    public Tab newTab() {
        if (browser == null) {
            Path chromium = Installed.require("chromium");
            String node = Installed.require("node", "--version", "20.0").toString();
            playwright = Playwright.create(new Playwright.CreateOptions()
                    .setEnv(Map.of("PLAYWRIGHT_NODEJS_PATH", node, "PLAYWRIGHT_SKIP_BROWSER_DOWNLOAD", "1")));
            browser = playwright
                    .chromium()
                    .launch(new LaunchOptions().setExecutablePath(chromium).setArgs(FLAGS));
            PlaywrightAssertions.setDefaultAssertionTimeout(PATIENCE_MS);
        }
        return new Tab(browser.newPage(new Browser.NewPageOptions().setViewportSize(1360, 800)));
    }

    @Override
    public void close() {
        if (playwright != null) {
            playwright.close();
        }
    }
}
