package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.microsoft.playwright.options.AriaRole;
import com.microsoft.playwright.options.FilePayload;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import io.warpline.web.Client;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The pages, behind a proxy that serves them under /gpu. Any other path gets a 404, which fails the tab. */
class PathPrefixIT {
    private static final Service SERVICE = ConsoleFixture.SERVICE;

    private final List<String> keysOfWrites = new CopyOnWriteArrayList<>();
    private HttpServer proxy;

    @BeforeEach
    void startProxy() throws IOException {
        proxy = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        proxy.createContext("/gpu", this::forward);
        proxy.start();
    }

    @AfterEach
    void stopProxy() {
        proxy.stop(0);
        ConsoleFixture.emptyService();
    }

    private void forward(HttpExchange exchange) throws IOException {
        try (exchange) {
            String method = exchange.getRequestMethod();
            if (!method.equals("GET")) {
                keysOfWrites.add(exchange.getRequestHeaders().getFirst("Idempotency-Key"));
            }
            String path = exchange.getRequestURI().toString().replaceFirst("^/gpu/?", "/");
            byte[] body = exchange.getRequestBody().readAllBytes();
            Reply reply = SERVICE.client().send(method, path, body, "X-Forwarded-Prefix", "/gpu");
            exchange.getResponseHeaders().set("Content-Type", reply.header("Content-Type"));
            exchange.sendResponseHeaders(reply.status(), reply.body().length);
            exchange.getResponseBody().write(reply.body());
        }
    }

    @Test
    void theConsoleRunsUploadsAndDownloads() {
        String job = SERVICE.client()
                .post("/v1/ops/abs", "{'x': [-1]}", "Prefer", "respond-async")
                .json()
                .get("id")
                .asString();
        try (Tab tab = Chromium.newTab()) {
            tab.open(proxy.getAddress().getPort(), "/gpu#/playground");
            tab.press("Run");
            assertThat(tab.find(".values span")).hasText(new String[] {"19", "22", "43", "50"});
            assertThat(tab.find(".command pre")).containsText("/gpu/v1/ops/matmul");

            tab.role(AriaRole.LINK, "Tensors").click();
            tab.field("File").setInputFiles(new FilePayload("w.npy", "", Client.npy("int8", "[1]")));
            tab.press("Upload");
            assertThat(tab.role(AriaRole.BUTTON, "Delete w")).isVisible();

            tab.open(proxy.getAddress().getPort(), "/gpu#/jobs/" + job);
            assertThat(tab.page()
                            .waitForDownload(
                                    () -> tab.find("button:has-text('npy')").click())
                            .suggestedFilename())
                    .isEqualTo("result.npy");

            tab.role(AriaRole.LINK, "Devices").click();
            assertThat(tab.find("main")).containsText("cpu");
        }
        assertThat(keysOfWrites).hasSize(2).doesNotContainNull().doesNotHaveDuplicates();
    }

    @Test
    void swaggerUiCallsTheService() {
        try (Tab tab = Chromium.newTab()) {
            tab.open(proxy.getAddress().getPort(), "/gpu/docs");
            tab.find("[id$='-listOps'] .opblock-summary-control").click();
            tab.press("Execute");

            assertThat(tab.find(".live-responses-table .response .response-col_status"))
                    .hasText("200");
        }
    }
}
