package io.warpline.web.access;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.web.Client;
import io.warpline.web.Connection;
import io.warpline.web.Service;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.mock.env.MockEnvironment;

class AccessTest {
    private final Service service = Service.shared();

    private static BindAddressCheck addressCheck(MockEnvironment environment) {
        return new BindAddressCheck(environment, new ApiKeys(environment));
    }

    @Test
    void keysAllowAnyAddressAndAnyHost() {
        var keyed = new MockEnvironment().withProperty("warpline.auth.keys.a", "0123456789abcdef");
        var monitored = new MockEnvironment().withProperty("warpline.auth.monitor-key", "0123456789abcdef");

        assertThat(addressCheck(keyed.withProperty("server.address", "0.0.0.0")).answersTo("gpu.example"))
                .isTrue();
        assertThatThrownBy(() -> addressCheck(monitored.withProperty("server.address", "0.0.0.0")))
                .hasMessageContaining("With no keys");
    }

    @Test
    void anOpenServiceCanBeHeldToItsOwnNames() {
        var open = new MockEnvironment()
                .withProperty("server.address", "0.0.0.0")
                .withProperty("warpline.auth.open", "true");
        assertThat(addressCheck(open).answersTo("other.example")).isTrue();

        BindAddressCheck named = addressCheck(open.withProperty("warpline.auth.hosts", "warpline, gpu.example"));
        assertThat(named.answersTo("GPU.example")).isTrue();
        assertThat(named.answersTo("localhost")).isTrue();
        assertThat(named.answersTo("other.example")).isFalse();
    }

    @Test
    void theServiceListensOnLoopbackByDefault() {
        assertThat(service.bean(BindAddressCheck.class).answersTo("other.example"))
                .isFalse();
    }

    @Test
    void anotherAddressMustBeDeclaredOpen() {
        var everywhere = new MockEnvironment().withProperty("server.address", "0.0.0.0");
        var actuatorEverywhere = new MockEnvironment()
                .withProperty("server.address", "::1")
                .withProperty("management.server.port", "9090");

        assertThatThrownBy(() -> addressCheck(everywhere)).hasMessageContaining("warpline.auth.open=true");
        assertThatThrownBy(() -> addressCheck(actuatorEverywhere)).hasMessageContaining("management.server.address");
        assertThat(addressCheck(everywhere.withProperty("warpline.auth.open", "true"))
                        .answersTo("other.example"))
                .isTrue();
    }

    @ParameterizedTest
    @CsvSource({
        "/v1/ops/add,localhost:8080,200",
        "/v1/ops/add,[::1]:8080,200",
        "/v1/ops/add,app.localhost,200",
        "/v1/ops/add,other.example,403",
        "/v1/ops/add,127.0.0.1.other.example,403",
        "/v1/ops/add,localhost.other.example,403",
        "/actuator/health,other.example,200"
    })
    void onlyLoopbackNamesAreServed(String path, String host, int status) throws IOException {
        try (var connection = new Connection(service)) {
            connection
                    .write("GET %s HTTP/1.1\nHost: %s\n\n".formatted(path, host))
                    .read()
                    .expect(status);
        }
    }

    @Test
    void anotherSitesPageCannotRunAJob() {
        Client client = service.client();
        client.post("/v1/ops/abs", "[1]", "Origin", "https://other.example").problem(403, "forbidden", "another site");
        client.post("/v1/ops/abs", "[1]", "Origin", "null").problem(403, "forbidden");
        client.post("/v1/ops/abs", "[1]", "Sec-Fetch-Site", "same-site").problem(403, "forbidden");
        client.post("/v1/ops/abs", "[1]", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
                .problem(403, "forbidden");
    }

    @Test
    void ourOwnPagesAndLinksToThemWork() {
        Client client = service.client();
        client.post("/v1/ops/abs", "[1]", "Origin", "http://127.0.0.1:" + service.port())
                .expect(200);
        client.post("/v1/ops/abs", "[1]", "Sec-Fetch-Site", "same-origin").expect(200);
        client.get("/docs", "Sec-Fetch-Site", "cross-site", "Sec-Fetch-Dest", "document")
                .expect(200);
    }
}
