package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Mouse;
import com.microsoft.playwright.Page;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.assertions.LocatorAssertions.IsInViewportOptions;
import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.BoundingBox;
import com.microsoft.playwright.options.FilePayload;
import io.warpline.Installed;
import io.warpline.web.Client;
import io.warpline.web.LongJob;
import io.warpline.web.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Finding a tensor or a job by its name, and an op by what it does. */
class SearchIT extends ConsoleFixture {
    @Test
    void aTensorIsFoundByAnyPartOfItsNameFromAnyPage() {
        putAll(IntStream.range(100, 150).mapToObj(layer -> "model." + layer + ".Bias").toList());
        open("tensors");
        tab.press("Next page");
        assertThat(row("model.120.Bias")).isVisible();

        tab.field("Search by name").fill("7.bias");
        assertThat(tab.find(".item")).hasText(IntStream.range(10, 15).mapToObj(tens -> "model." + tens + "7.Bias").toArray(String[]::new));
        tab.field("Search by name").fill("%");
        assertThat(tab.find(".empty")).containsText("No tensor matches");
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
