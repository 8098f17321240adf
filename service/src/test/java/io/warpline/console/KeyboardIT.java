package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import io.warpline.web.Client;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Every view can be used with no pointer. */
class KeyboardIT extends ConsoleFixture {
    /** Marks each control that takes the focus and shows that it has it. A file's input shows it on its label, and the editor on its frame. */
    private static final String MARK_FOCUSED = """
            addEventListener('focusin', ({target}) => {
                const outlined = target.closest('.drop, .CodeMirror') ?? target;
                target.wasFocused ||= getComputedStyle(outlined).outlineStyle !== 'none';
            })""";

    /** The controls that have no such mark, or no name for a screen reader. */
    private static final String UNREACHED = """
            [...document.querySelectorAll('main :is(a, button, input, select, summary, [tabindex="0"])')]
                .filter(control => control.checkVisibility() && !control.disabled)
                .filter(control => !control.wasFocused
                    || !(control.ariaLabel || (control.labels?.[0] ?? control).textContent))
                .map(control => control.outerHTML)""";

    private static final int MAX_TABS = 60;

    @Test
    void tabReachesEveryControlOfEveryView() {
        put("v", "[[1, 2], [3, 4]]");
        String job = finish("/v1/ops/sum", "{'x': [1]}");
        String program =
                "{'parameters': {'x': {'dtype': 'int32', 'shape': []}}, 'steps': [{'id': 'y', 'op': 'abs', 'x': 'x'}]}";
        client.send("PUT", "/v1/programs/p", Client.json(program)).expect(201);
        tab.page().addInitScript(MARK_FOCUSED);
        tab.provokes(Tab.NO_COMPILER);
        open("lab");
        assertThat(tab.find("nav a").first()).isVisible();

        for (Locator link : tab.find("nav a").all()) {
            String view = link.textContent();
            link.press("Enter");
            assertThat(tab.find("h1")).hasText(view);
            assertThat(tab.find("main")).isFocused();
            assertThat(tab.find(".busy")).hasCount(0);
            switch (view) {
                case "Jobs" -> row(job).locator(".item").press("Enter");
                case "Tensors", "Programs" -> tab.find(".item").press("Enter");
                case "Builder" -> {
                    tab.field("Find an op").pressSequentially("average");
                    tab.page().keyboard().press("Enter");
                }
                default -> {}
            }
            if (List.of("Jobs", "Tensors", "Programs").contains(view)) {
                assertThat(tab.find(".detail")).isFocused();
                assertThat(tab.find(".busy")).hasCount(0);
            }

            tab.find("main").focus();
            for (int tabs = 0; tabs < MAX_TABS && !unreached().isEmpty(); tabs++) {
                tab.page().keyboard().press("Tab");
            }
            assertThat(unreached()).as(view).isEmpty();
        }
    }

    private List<?> unreached() {
        return (List<?>) tab.page().evaluate(UNREACHED);
    }
}
