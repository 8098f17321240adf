package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import io.warpline.web.Client;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Files go up and come down whole through {@code /docs}. */
class SwaggerUiIT extends ConsoleFixture {
    @Test
    void aTensorIsDownloadedWhole() {
        put("w", "{'dtype': 'float32', 'data': [0.1, -2.5]}");
        expand("getTensor");
        tab.find("[data-param-name=name] input").fill("w");
        tab.find("[data-param-name=format] select").selectOption("npy");
        tab.press("Execute");

        var download = tab.page()
                .waitForDownload(() -> tab.role(AriaRole.LINK, "Download file").click());
        assertThat(download.path()).hasBinaryContent(Client.npy("float32", "[0.1, -2.5]"));
        assertThat(download.suggestedFilename()).endsWith(".npy");
    }

    @Test
    void anOpsOperandsAreSentAsFiles() {
        expand("matmul");
        tab.field("Request content type").selectOption("multipart/form-data");
        for (String operand : List.of("a", "b")) {
            tab.find("[data-property-name=" + operand + "] input[type=file]")
                    .setInputFiles(new FilePayload(operand + ".npy", "", Client.npy("int32", "[111, 2]")));
        }
        tab.press("Execute");

        assertThat(tab.find(".live-responses-table")).containsText("12325");
    }

    private void expand(String operation) {
        tab.open(SERVICE.port(), "/docs");
        tab.find("[id$='-" + operation + "'] .opblock-summary-control").click();
    }
}
