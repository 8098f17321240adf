package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Finding a tensor or a job by its name, and an op by what it does. */
class SearchIT extends ConsoleFixture {
    @Test
    void aTensorIsFoundByAnyPartOfItsNameFromAnyPage() {
        putAll(IntStream.range(100, 150)
                .mapToObj(layer -> "model." + layer + ".Bias")
                .toList());
        open("tensors");
        tab.press("Next page");
        assertThat(row("model.120.Bias")).isVisible();

        tab.field("Search by name").fill("7.bias");
        assertThat(tab.find(".item"))
                .hasText(IntStream.range(10, 15)
                        .mapToObj(tens -> "model." + tens + "7.Bias")
                        .toArray(String[]::new));
        tab.field("Search by name").fill("%");
        assertThat(tab.find(".empty")).containsText("No tensor matches");
    }

    @Test
    void scratchTensorsAreListedOnlyOnRequestOrInASearch() {
        put("kept", "[1]");
        client.post("/v1/tensors?prefix=held-&durable=false", "{'1': [1]}").expect(200);
        open("tensors");
        assertThat(row("kept")).isVisible();
        assertThat(row("held-1")).hasCount(0);
        tab.field("Show scratch tensors").check();
        assertThat(row("held-1")).isVisible();
        tab.field("Show scratch tensors").uncheck();
        assertThat(row("held-1")).hasCount(0);
        tab.field("Search by name").fill("held");
        assertThat(row("held-1")).isVisible();
    }

    @Test
    void aJobIsNamedInItsFormAndFoundByAnyPartOfThatName() {
        String name = "<b>Risk</b> & 50% nightly";
        open("playground/abs");
        tab.field("In the background").check();
        tab.field("job name").fill(name);
        tab.press("Run");
        assertThat(tab.find(".outcome .badge")).hasText("succeeded");
        IntStream.range(0, 20).forEach(number -> submit("/v1/ops/abs?name=other" + number, "{'x': [1]}"));
        tab.visit("Jobs");
        assertThat(tab.find(".item")).hasCount(20);

        tab.field("Search by name").fill("& 50% NIGHT");
        assertThat(tab.find(".item")).hasText(new String[] {name});
        tab.field("Status").selectOption("failed");
        assertThat(tab.find(".empty")).containsText("No job matches");
    }

    @Test
    void anOpIsFoundByWhatItDoes() {
        open("playground");
        Map.of(
                        "average", "mean",
                        "nearest neighbours", "search",
                        "multiply two matrices", "matmul",
                        "standard deviation", "std",
                        "eigenvalues", "eigh",
                        "max pool", "max_pool",
                        "inverse", "inv",
                        "MAX", "max")
                .forEach((words, op) -> {
                    tab.field("Find an op").fill(words);
                    assertThat(tab.find(".matches code").first()).hasText(op);
                });
        tab.field("Find an op").fill("median");
        tab.page().keyboard().press("Enter");

        assertThat(tab.field("Op")).hasValue("quantile");
        assertThat(tab.field("x")).isFocused();
    }
}
