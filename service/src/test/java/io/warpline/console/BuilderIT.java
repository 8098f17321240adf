package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import org.junit.jupiter.api.Test;

/** Building a job of several steps. */
class BuilderIT extends ConsoleFixture {
    @Test
    void stepsAreChainedRunAndStoredAndTheCurlLineDoesTheSame() throws Exception {
        put("x", "[[1, -2], [3, 4]]");
        open("builder");
        add("matrix product");
        tab.page().keyboard().press("Control+a");
        tab.page().keyboard().type("x");
        field(1, "b").fill("x");
        add("relu");
        field(2, "b").fill("0");
        add("topk");
        field(3, "k").fill("1");
        field(1, "id").fill("h");
        field(1, "id").blur();
        assertThat(field(2, "a")).hasValue("h");
        tab.field("Step 2").getByText("More fields").click();
        field(2, "store").fill("rectified");
        tab.visit("Jobs");
        tab.visit("Builder");
        tab.press("Run");

        assertThat(tab.find(".outcome h3")).hasText(new String[] {"topk.values", "topk.indices", "Phases"});
        assertThat(tab.find(".values span")).hasText(new String[] {"0", "15", "0", "0"});
        assertThat(valuesOf("rectified")).isEqualTo("[[0.0,0.0],[15.0,10.0]]");
        assertThat(runCurlLine().at("/outputs/topk.values/data").toString()).isEqualTo("[[0.0],[15.0]]");
        tab.show("builder");
    }

    @Test
    void aRefusalGoesToItsStepsFieldAndRemovingAStepAsks() {
        tab.provokes(422);
        open("builder");
        add("eye");
        add("cumsum");
        tab.field("Step 2").getByText("More fields").click();
        field(2, "axis").fill("5");
        tab.field("Step 2").getByText("More fields").click();
        tab.press("Run");
        assertThat(field(2, "axis")).isFocused();

        tab.field("Step 2")
                .getByText("Up", new Locator.GetByTextOptions().setExact(true))
                .click();
        assertThat(tab.find(".step h2")).hasText(new String[] {"1. cumsum", "2. eye"});
        tab.field("Step 1").getByText("Remove").click();
        assertThat(tab.question()).containsText("Remove the step cumsum?");
        tab.question().locator(".danger").click();
        assertThat(tab.find(".step h2")).hasText("1. eye");
    }

    private void add(String words) {
        tab.field("Find an op").fill(words);
        tab.page().keyboard().press("Enter");
    }

    private Locator field(int step, String label) {
        return tab.field("Step " + step).getByLabel(label, new Locator.GetByLabelOptions().setExact(true));
    }
}
