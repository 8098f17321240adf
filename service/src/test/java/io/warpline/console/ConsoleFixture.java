package io.warpline.console;

import static com.microsoft.playwright.assertions.PlaywrightAssertions.assertThat;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonParser;
import com.microsoft.playwright.Locator;
import com.microsoft.playwright.Route;
import com.microsoft.playwright.options.FilePayload;
import io.warpline.Installed;
import io.warpline.web.Client;
import io.warpline.web.LongJob;
import io.warpline.web.Service;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.springframework.boot.SpringApplication;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** A tab on the console of a service with no keys, which the console's tests share and each leaves empty. */
abstract class ConsoleFixture {
    static final Service SERVICE = Service.start();

    static final String DROP = """
            files => {
                const dataTransfer = new DataTransfer();
                files.forEach(({name, text}) => dataTransfer.items.add(new File([text], name)));
                document.body.dispatchEvent(new DragEvent('drop', {dataTransfer, bubbles: true, cancelable: true}));
            }""";

    static {
        SpringApplication.getShutdownHandlers().add(SERVICE::close);
    }

    final Client client = SERVICE.client();
    Tab tab;

    @BeforeEach
    void openTab() {
        tab = Chromium.newTab();
    }

    @AfterEach
    void closeTab() {
        try {
            if (tab != null) {
                tab.close();
            }
        } finally {
            emptyService();
        }
    }

    static void emptyService() {
        Client client = SERVICE.client();
        for (String id : client.get("/v1/jobs").json().findValuesAsString("id")) {
            client.post("/v1/jobs/" + id + "/cancel", "");
            client.send("DELETE", "/v1/jobs/" + id, new byte[0]).expect(204);
        }
        for (String list : List.of("/v1/programs", "/v1/tensors")) {
            for (String name : client.get(list).json().findValuesAsString("name")) {
                client.send("DELETE", list + "/" + name, new byte[0]).expect(204);
            }
        }
    }

    void usePhone() {
        tab.close();
        tab = Chromium.newPhoneTab();
    }

    void open(String view) {
        tab.open(SERVICE.port(), "/#/" + view);
    }

    void put(String name, String values) {
        assertThat(client.send("PUT", "/v1/tensors/" + name, Client.json(values))
                        .status())
                .isIn(200, 201);
    }

    /** Stores a tensor of one element under each name, in one call. */
    void putAll(List<String> names) {
        String tensors = names.stream().map(name -> "'" + name + "': [1]").collect(Collectors.joining(",", "{", "}"));
        client.post("/v1/tensors?prefix=", tensors).expect(200);
    }

    String valuesOf(String name) {
        return client.get("/v1/tensors/" + name).expect(200).json().get("data").toString();
    }

    void chooseFile(String name, byte[] content) {
        tab.field("File").setInputFiles(new FilePayload(name, "text/html", content));
    }

    void drop(String name, String text) {
        tab.page().evaluate(DROP, List.of(Map.of("name", name, "text", text)));
    }

    void upload(String name, byte[] content) {
        chooseFile(name, content);
        tab.press("Upload");
    }

    /** Sends a background job, and gives its id. */
    String submit(String path, String body) {
        return client.post(path, body, "Prefer", "respond-async").expect(202).header("Warpline-Job");
    }

    /** Sends a background job, and waits for its end. */
    String finish(String path, String body) {
        String id = submit(path, body);
        client.get("/v1/jobs/" + id + "?wait=60").expect(200);
        return id;
    }

    /** Sends a background job that runs until it is cancelled. */
    String submitEndless() {
        return submit("/v1/jobs", LongJob.document(990, "").replace("[1024, 1024]", "[2048, 2048]"));
    }

    String statusOf(String job) {
        return client.get("/v1/jobs/" + job).expect(200).json().get("status").asString();
    }

    /** The row of a job or a tensor in the list. */
    Locator row(String id) {
        return tab.find("tr:has([title='" + id + "'])");
    }

    /** Holds back the requests to a URL. The test lets each go on, or not. */
    List<Route> hold(String glob) {
        List<Route> held = new ArrayList<>();
        tab.page().route(glob, held::add);
        return held;
    }

    void sendToChromium(String method, String parameters) {
        var session = tab.page().context().newCDPSession(tab.page());
        session.send("Network.enable");
        session.send(method, JsonParser.parseString(parameters).getAsJsonObject());
    }

    JsonNode runCurlLine() throws Exception {
        Installed.require("curl");
        var shell = new ProcessBuilder("sh", "-c", tab.find(".command pre").textContent());
        shell.environment().put("no_proxy", "*");
        return JsonMapper.shared().readTree(shell.start().getInputStream().readAllBytes());
    }
}
