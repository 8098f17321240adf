package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** A message names the cause, in the terms of what the user typed. */
class MessagesIT extends ConsoleFixture {
    private static final String MARKUP = "<img src=x><b>bold</b>";

    @Test
    void aFieldSaysWhatIsWrongWithItsTextAndNothingIsSent() {
        open("playground/scale");
        Map.of(
                        "[[1, 2], [3, 4]", "A ] is missing.",
                        "1, 2]", "Write a number",
                        "[1, 024]", "This is not JSON",
                        "0,5", "Write a number with no comma",
                        "1,234,567", "Write a number with no comma",
                        "a/b", "A name can't hold “/”")
                .forEach((text, message) -> {
                    tab.field("alpha").fill(text);
                    tab.press("Run");
                    assertThat(tab.noteOf("alpha")).containsText(message);
                    assertThat(tab.field("alpha")).isFocused();
                });
        assertThat(tab.writes()).isEmpty();

        tab.field("x").fill("{\"dtype\": \"uint8\", \"data\": [200]}");
        tab.field("alpha").fill("2.");
        tab.press("Run");
        assertThat(tab.find(".values")).hasText("400");
    }

    @Test
    void aNameThatCannotBeOneIsExplainedAndNeverMadeUp() {
        open("tensors");
        chooseFile("Größe (1).npy", Client.npy("int8", "[1]"));
        assertThat(tab.field("Name")).isEmpty();
        chooseFile("données (1).npy", Client.npy("int8", "[1]"));
        assertThat(tab.field("Name")).hasValue("donnees_1");
        upload("веса.npy", Client.npy("int8", "[1]"));
        assertThat(tab.field("Name")).isEmpty();
        assertThat(tab.noteOf("Name")).containsText("Type a name for веса.npy");

        tab.field("Name").fill("a/b");
        tab.press("Upload");
        assertThat(tab.noteOf("Name")).containsText("A name can't hold “/”");
        assertThat(tab.writes()).isEmpty();
    }

    @Test
    void aLinkToNothingSaysSo() {
        tab.provokes(404);
        Map.of(
                        "nowhere", "the view “nowhere”",
                        "tensors/gone", "the tensor “gone”",
                        "tensors/a/b", "the tensor “a/b”",
                        "jobs/01ABC", "the job “01ABC”",
                        "playground/mutmal", "the op “mutmal”",
                        "lab/nothing", "the experiment “nothing”")
                .forEach((link, named) -> {
                    open(link);
                    assertThat(tab.alert()).containsText("The link names " + named);
                });
    }

    @Test
    void markupInAnErrorIsShownAsTextAndQuotedForTheShell() throws Exception {
        tab.provokes(422);
        open("playground/abs");
        tab.field("x").fill("\"" + MARKUP + "it's $HOME\"");
        tab.press("Run");

        assertThat(tab.alert()).containsText(MARKUP);
        assertThat(tab.find("main img, main b")).hasCount(0);
        assertThat(tab.alert()).containsText(runCurlLine().get("detail").asString());
        tab.show("playground-error");
    }
}
