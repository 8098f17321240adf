package io.warpline.console;

import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.ColorScheme;
import java.net.URI;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A browser's tab. Closing it fails the test if the page logged an error, or asked anything of another host. */
public final class Tab implements AutoCloseable {
    /** What the Kernels view gets as it opens, on a machine with no NVRTC. */
    static final int NO_COMPILER = 422;

    /** Counts the pixels that are not grey, as the axes and the grid are. */
    private static final String COLOURED = """
            canvas => canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data
                .filter((red, at, all) => at % 4 == 0 && all[at + 3] > 200 && Math.abs(red - all[at + 1]) > 60).length
            """;

    private final Page page;
    private final List<String> errors = new ArrayList<>();
    private final List<String> requests = new ArrayList<>();
    private final List<String> writes = new ArrayList<>();
    private final List<String> provoked = new ArrayList<>();
    private String origin = "";

    Tab(Page page) {
        this.page = page;
        page.setDefaultTimeout(Chromium.PATIENCE_MS);
        page.onPageError(errors::add);
        page.onRequest(request -> {
            requests.add(request.url());
            if (!request.method().equals("GET")) {
                writes.add(request.method() + " " + URI.create(request.url()).getPath());
            }
        });
        page.onConsoleMessage(message -> {
            if (message.type().equals("error")) {
                errors.add(message.text());
            }
        });
    }

    public void open(int port, String path) {
        origin = "http://127.0.0.1:" + port;
        page.navigate(origin + path);
    }

    /** Chromium itself logs each failed request, so a test names those that it provokes, by a status or a net error. */
    public void provokes(Object failure) {
        provoked.add("Failed to load resource: .*" + failure + ".*");
    }

    /** The method and path of each request so far that was no GET. */
    public List<String> writes() {
        return List.copyOf(writes);
    }

    public Page page() {
        return page;
    }

    public Locator find(String selector) {
        return page.locator(selector);
    }

    public Locator role(AriaRole role, String name) {
        return page.getByRole(role, new Page.GetByRoleOptions().setName(name).setExact(true));
    }

    public Locator field(String label) {
        return page.getByLabel(label, new Page.GetByLabelOptions().setExact(true));
    }

    public Locator alert() {
        return page.getByRole(AriaRole.ALERT);
    }

    /** The notice with this text. On a slow machine there may be others, which say that an answer is late. */
    public Locator notice(String text) {
        return find(".notice").filter(new Locator.FilterOptions().setHasText(text));
    }

    public void press(String button) {
        role(AriaRole.BUTTON, button).click();
    }

    /** Goes to a view by its link, as a user does, and waits until it is open. */
    public void visit(String view) {
        find("nav")
                .getByText(view, new Locator.GetByTextOptions().setExact(true))
                .click();
        find("h1").getByText(view).waitFor();
    }

    /** The question that is open. */
    public Locator question() {
        return page.getByRole(AriaRole.DIALOG);
    }

    /** The note under a field, which is its help or what is wrong with it. */
    public Locator noteOf(String label) {
        return find(".field:has(> label:text-is('" + label + "')) > small");
    }

    /** Waits until a figure's plot has more on it than axes. */
    public void awaitLine(Locator figure) {
        page.waitForCondition(() -> (int) figure.locator("canvas").evaluate(COLOURED) > 0);
    }

    /** With -Dscreenshots, saves the page in both themes under target/screenshots. */
    public void show(String name) {
        if (Boolean.getBoolean("screenshots")) {
            for (ColorScheme theme : List.of(ColorScheme.DARK, ColorScheme.LIGHT)) {
                page.emulateMedia(new Page.EmulateMediaOptions().setColorScheme(theme));
                page.evaluate("scrollTo(0, 0), new Promise(painted => setTimeout(painted, 300))");
                Path file = Path.of("target", "screenshots", name + "-" + theme + ".png");
                page.screenshot(new Page.ScreenshotOptions().setFullPage(true).setPath(file));
            }
        }
    }

    @Override
    public void close() {
        page.context().close();
        assertThat(errors)
                .as("the console's errors")
                .allMatch(error -> provoked.stream().anyMatch(error::matches));
        assertThat(requests).allMatch(url -> url.startsWith(origin + "/") || url.matches("(data|blob):.*"));
    }
}
