package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.AriaRole;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledIfEnvironmentVariable;
import org.junit.jupiter.api.io.TempDir;

/** Dropping a table on the console, and picking its columns. */
class TablesViewIT extends ConsoleFixture {
    @Test
    void aDroppedTableOffersItsNumbersAndKeepsThePicksThroughAChangeOfView() {
        String trades = "city,price,\"<b>fee</b>, net\",volume\nOslo,1.5,7,10\nRome,2.5,8,20\n";
        open("jobs");
        assertThat(tab.find(".empty")).isVisible();
        tab.page()
                .evaluate(
                        DROP,
                        List.of(Map.of("name", "trades.csv", "text", trades), Map.of("name", "b.csv", "text", "")));
        assertThat(tab.field("Columns")).containsText("3 of 4 columns");
        assertThat(tab.notice("the first of the 2 dropped")).isVisible();
        assertThat(column("city text")).isDisabled();
        column("price numbers").press("Space");
        tab.visit("Jobs");
        tab.visit("Tensors");
        tab.field("Type").selectOption("float32");
        assertThat(tab.field("Columns")).containsText("2 of 4 columns");
        tab.show("table");
        tab.press("Upload");

        assertThat(tab.find(".detail")).containsText("float32 · 2 × 2");
        assertThat(tab.find(".detail")).containsText("Columns: <b>fee</b>, net, volume");
        assertThat(valuesOf("trades")).isEqualTo("[[7.0,10.0],[8.0,20.0]]");
        assertThat(tab.page().waitForDownload(() -> tab.press("Download .csv")).path())
                .content()
                .startsWith("\"<b>fee</b>, net\",\"volume\"");
    }

    @Test
    void whatCouldBeReadInTwoWaysIsSettledByTheFieldThatTheRefusalMarks() {
        tab.provokes(422);
        open("tensors");
        chooseFile("counts.csv", "0,1,2\n3,4,5\n".getBytes(UTF_8));
        assertThat(tab.alert()).containsText("could be data or the header");
        assertThat(tab.field("Header")).hasAttribute("aria-invalid", "true");
        tab.field("Header").selectOption("false");
        uploadWith("3 of 3 columns");
        assertThat(tab.find("main")).containsText("Stored counts.csv");

        chooseFile("sums.csv", "a;b\n1.234;5\n".getBytes(UTF_8));
        uploadWith("2 of 2 columns");
        assertThat(tab.field("Decimal mark")).hasAttribute("aria-invalid", "true");
        tab.show("table-ambiguous");
        tab.field("Decimal mark").selectOption("comma");
        assertThat(tab.alert()).hasCount(0);
        uploadWith("2 of 2 columns");
        assertThat(tab.find("main")).containsText("Stored sums.csv");

        assertThat(valuesOf("counts")).isEqualTo("[[0.0,1.0,2.0],[3.0,4.0,5.0]]");
        assertThat(valuesOf("sums")).isEqualTo("[[1234.0,5.0]]");
    }

    @Test
    void aPhoneTakesAGermanSpreadsheetsTableWithItsUmlautsAndRepeatedNames() {
        usePhone();
        open("tensors");
        chooseFile("lager.csv", "Ort;Größe;Wert;Wert\r\nKöln;1,5;2;3\r\n".getBytes(Charset.forName("windows-1252")));
        assertThat(tab.notice("Choose the file's encoding")).isVisible();
        tab.field("Encoding").selectOption("windows-1252");
        assertThat(column("Größe numbers")).isChecked();
        column("Wert numbers").first().tap();
        assertThat(tab.page().evaluate("document.documentElement.scrollWidth")).isEqualTo(360);
        tab.show("phone-table");
        uploadWith("2 of 4 columns");

        assertThat(tab.find(".detail")).containsText("Columns: Größe, Wert");
        assertThat(valuesOf("lager")).isEqualTo("[[1.5,3.0]]");
    }

    @Test
    void thousandsOfColumnsAreSearchedAndPickedTogether() {
        String names = IntStream.range(0, 2000).mapToObj(i -> "gene_" + i).collect(joining(","));
        String values = IntStream.range(0, 2000).mapToObj(i -> i + ".5").collect(joining(","));
        open("tensors");
        chooseFile("genes.csv", (names + "\n" + values + "\n").getBytes(UTF_8));
        tab.press("Pick none");
        assertThat(tab.find(".fault")).hasText("Pick a column.");
        tab.press("Pick all");
        tab.field("Find columns").fill("GENE_199");
        tab.press("Leave these out");
        uploadWith("1,989 of 2,000 columns");

        assertThat(tab.find(".detail")).containsText("1 × 1,989");
        assertThat(valuesOf("genes")).contains("198.5,200.5").endsWith("1989.5]]");
    }

    @Test
    void aFileThatWasMendedAfterItWasChosenIsAskedForAgain(@TempDir Path folder) throws Exception {
        tab.provokes(422);
        Path file = Files.writeString(folder.resolve("ragged.csv"), "a,b\n1,2\n3,4\n5,6\n7\n");
        open("tensors");
        tab.field("File").setInputFiles(file);
        uploadWith("2 of 2 columns");
        assertThat(tab.alert()).containsText("line 5");

        Files.writeString(file, "a,b\n1,2\n3,4\n5,6\n7,8\n");
        Files.setLastModifiedTime(file, FileTime.fromMillis(1_000_000));
        tab.press("Upload");
        assertThat(tab.alert()).containsText("ragged.csv has been changed or moved since you chose it");

        tab.field("File").setInputFiles(file);
        assertThat(tab.alert()).hasCount(0);
        uploadWith("2 of 2 columns");
        assertThat(tab.find(".detail")).containsText("4 × 2");
    }

    @Test
    @EnabledIfEnvironmentVariable(
            named = "WARPLINE_FIXTURES",
            matches = ".+",
            disabledReason = "WARPLINE_FIXTURES is not set")
    void aParquetFileShowsItsColumnsTypes() {
        open("tensors");
        tab.field("File")
                .setInputFiles(Path.of(System.getenv("WARPLINE_FIXTURES"), "parquet", "alltypes_plain.parquet"));
        tab.press("Pick none");
        column("id int32").check();
        column("bigint_col int64").check();
        tab.show("table-parquet");
        uploadWith("2 of 11 columns");

        assertThat(tab.find(".detail")).containsText("int64 · 8 × 2");
        assertThat(tab.find(".detail")).containsText("Columns: id, bigint_col");
    }

    @Test
    void aLargeParquetFileIsSentToBeListedOnlyOnRequest() {
        open("tensors");
        assertThat(tab.find(".empty")).isVisible();
        tab.page().evaluate("(%s)([{name: 'large.parquet', text: new Uint8Array(65 << 20)}])".formatted(DROP));

        assertThat(tab.field("Table")).containsText("Listing them sends the file's 65 MiB once more");
        assertThat(tab.writes()).isEmpty();
    }

    private Locator column(String name) {
        return tab.role(AriaRole.CHECKBOX, name);
    }

    private void uploadWith(String picks) {
        assertThat(tab.field("Columns")).containsText(picks);
        tab.press("Upload");
    }
}
