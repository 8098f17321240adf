package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.Locator;
import com.microsoft.playwright.options.BoundingBox;
import java.util.List;
import org.junit.jupiter.api.Test;

/** A heat map fits the page, and hides nothing. */
class HeatMapIT extends ConsoleFixture {
    private static final String NOT_FINITE = "255,61,113,255";

    @Test
    void coloursRunFromTheLowestValueToTheHighestAndKeysReadThemOut() {
        put("small", "[[1, 2, 3], [4, 'NaN', 6]]");
        open("tensors/small");
        tab.field("Heat map").press("ArrowDown");
        assertThat(tab.find("output")).hasText("[1, 0] = 4");
        tab.field("Heat map").press("ArrowRight");

        assertThat(tab.find("output")).hasText("[1, 1] = NaN");
        assertThat(List.of(pixel(0, 0), pixel(1, 1), pixel(2, 1)))
                .containsExactly("68,1,84,255", NOT_FINITE, "253,231,37,255");
    }

    @Test
    void aComplexTensorIsColouredByItsMagnitudes() {
        put("waves", "{'dtype': 'complex64', 'real': [[-3, 1]], 'imag': [[-4, 0.5]]}");
        open("tensors/waves");
        tab.field("Heat map").press("Home");

        assertThat(tab.find("output")).hasText("[0, 0] = -3-4j");
        assertThat(List.of(pixel(0, 0), pixel(1, 0))).containsExactly("253,231,37,255", "68,1,84,255");
        assertThat(tab.find(".detail")).not().containsText("Download .csv");
    }

    @Test
    void anyShapeFitsAPhoneAndATapReadsItsCell() {
        usePhone();
        for (String shape : List.of("100", "1, 5000", "10, 100")) {
            String name = "s" + shape.replace(", ", "x");
            client.post("/v1/ops/full", "{'shape': [%s], 'value': 1, 'store': '%s'}".formatted(shape, name))
                    .expect(200);
            open("tensors/" + name);
            assertThat(tab.find(".detail h2")).containsText(name);
            BoundingBox map = tab.field("Heat map").boundingBox();
            assertThat(map.x + map.width).as(shape).isLessThan(360);
        }
        BoundingBox map = tab.field("Heat map").boundingBox();
        tab.field("Heat map").tap(new Locator.TapOptions().setPosition(0.505 * map.width, 0.35 * map.height));

        assertThat(tab.find("output")).hasText("[3, 50] = 1");
    }

    @Test
    void theLegendTellsCloseValuesApart() {
        put("close", "[1000.1, 1000.2, 1000.4]");
        open("tensors/close");

        assertThat(tab.find(".heat .legend")).hasText("1,000.11,000.4");
    }

    @Test
    void aNanOrAnOutlierAmongManyColumnsIsShown() {
        put("wide", "[[0, 'NaN', 0, 0, 0, 9" + ", 0".repeat(994) + "]]");
        open("tensors/wide");
        tab.field("Heat map").press("Home");

        assertThat(tab.find("output")).hasText("[0, 1] = NaN");
        assertThat(pixel(0, 0)).isEqualTo(NOT_FINITE);
        tab.field("Heat map").press("ArrowRight");
        assertThat(tab.find("output")).hasText("[0, 5] = 9");
    }

    private String pixel(int x, int y) {
        String read = "canvas => canvas.getContext('2d').getImageData(%d, %d, 1, 1).data.join()".formatted(x, y);
        return (String) tab.find(".map canvas").evaluate(read);
    }
}
