package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.options.FilePayload;
import io.warpline.text.TextFiles;
import io.warpline.web.Client;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

/** Listing, reading, running and deleting saved programs. */
class ProgramsViewIT extends ConsoleFixture {
    @Test
    void aProgramIsFoundReadAndRunInTheVersionThatIsShown() throws Exception {
        putProgram("other", scaling(1, ""));
        String older = putProgram("scaled", scaling(2, ""));
        putProgram("scaled", scaling(3, ""));
        open("programs");
        tab.field("Search by name").fill("CALE");
        assertThat(tab.find(".item")).hasText(new String[] {"scaled"});
        tab.find(".item").click();
        assertThat(tab.find(".steps li")).hasText("y = scale(x: format, alpha: 3)");
        assertThat(tab.noteOf("format")).hasText("float32 [n].");

        tab.field("format").fill("1, 2");
        tab.press("Run");
        assertThat(tab.find(".values span")).hasText(new String[] {"3", "6"});
        tab.show("programs");
        tab.field("Version").selectOption(older);
        assertThat(tab.find(".steps li")).containsText("alpha: 2");
        assertThat(tab.find(".outcome .stale")).isVisible();
        tab.press("Run");
        assertThat(tab.find(".values span")).hasText(new String[] {"2", "4"});
        assertThat(runCurlLine().at("/outputs/y/data").toString()).isEqualTo("[2.0,4.0]");
    }

    @Test
    void whatAProgramStoresAndEachDeleteAreAskedAbout() {
        tab.provokes(404);
        put("kept", "[7]");
        String older = putProgram("scaled", scaling(2, ""));
        String newer = putProgram("scaled", scaling(3, ", 'store': {'y': 'kept'}"));
        open("programs/scaled");
        tab.press("Run");
        assertThat(tab.question()).containsText("Replace kept?");
        tab.press("No, keep it");

        tab.press("Delete version " + newer);
        assertThat(tab.question()).containsText("then run version " + older);
        tab.press("Delete");
        assertThat(tab.find(".steps li")).containsText("alpha: 2");
        tab.press("Delete the program");
        assertThat(tab.question()).containsText("Delete the program scaled?");
        tab.press("Delete");

        assertThat(tab.find(".empty")).containsText("No saved programs");
        assertThat(valuesOf("kept")).isEqualTo("[7.0]");
    }

    @Test
    void aLoopShowsItsBodyAndThenItsRounds() {
        putProgram("endless", """
                {'parameters': {'x': {'dtype': 'float64', 'shape': [200, 200]}},
                 'steps': [{'id': 'spin', 'op': 'loop', 'carry': {'w': 'x'}, 'maxIterations': 1000000, 'next': {'w': 'v'},
                            'steps': [{'id': 'v', 'op': 'cos', 'x': 'w'}]}]}""");
        client.post("/v1/ops/eye", "{'n': 200, 'store': 'start'}").expect(200);
        open("programs/endless");
        assertThat(tab.find(".steps li li")).hasText("v = cos(x: w)");
        tab.field("x").fill("start");
        tab.field("In the background").check();
        tab.press("Run");

        assertThat(tab.find(".outcome")).containsText(Pattern.compile("spin: round [\\d,]+ of 1,000,000 at most"));
    }

    @Test
    void aModelIsPutWithItsTokenizerAndGivenText() {
        tab.provokes(404);
        open("programs");
        tab.field("ONNX file").setInputFiles(new FilePayload("words.onnx", "", TextFiles.encoder()));
        tab.field("Tokenizer").setInputFiles(new FilePayload("tokenizer.json", "", TextFiles.tokenizer()));
        tab.field("normalize").selectOption("false");
        tab.press("Put the model");

        tab.field("text").fill("b, b");
        tab.press("Run");
        assertThat(tab.find(".values span")).hasText(new String[] {"3", "1"});
        tab.show("models");

        // The next model starts with an empty form, and a dropped one is taken as a model and not as a tensor.
        assertThat(tab.field("Tokenizer")).isEmpty();
        tab.visit("Jobs");
        drop("words.onnx", "");
        assertThat(tab.field("Model's name")).isFocused();
        tab.field("Tokenizer").setInputFiles(new FilePayload("tokenizer.json", "", TextFiles.tokenizer()));
        tab.press("Remove tokenizer.json");
        assertThat(tab.field("pooling")).hasCount(0);
        tab.press("Put the model");
        assertThat(tab.question()).containsText("Put a new version of words?");
    }

    @Test
    void aParameterThatIsTooLargeToTypeSaysWhereToPutIt() {
        putProgram("image", scaling(2, "").replace("['n']", "['n', 28, 28]"));
        open("programs/image");
        assertThat(tab.noteOf("format")).containsText("upload it under Tensors");
    }

    private static String scaling(int factor, String more) {
        return """
                {'parameters': {'format': {'dtype': 'float32', 'shape': ['n']}},
                 'steps': [{'id': 'y', 'op': 'scale', 'x': 'format', 'alpha': %d}]%s}""".formatted(factor, more);
    }

    /** Gives the new version, which depends on what earlier tests have put. */
    private String putProgram(String name, String document) {
        return client.send("PUT", "/v1/programs/" + name, Client.json(document))
                .json()
                .get("version")
                .asString();
    }
}
