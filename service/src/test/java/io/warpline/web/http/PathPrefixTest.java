package io.warpline.web.http;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The links in replies, behind a proxy that strips a prefix from the path. */
class PathPrefixTest {
    private static final String PREFIX = "X-Forwarded-Prefix";

    private final Client client = Service.shared().client();

    @Test
    void locationsAndHrefsHaveThePrefix() {
        Reply put = client.send("PUT", "/v1/tensors/prefixed", Client.json("[1]"), PREFIX, "/gpu");
        assertThat(put.header("Location")).isEqualTo("/gpu/v1/tensors/prefixed");
        client.send("DELETE", "/v1/tensors/prefixed", new byte[0]).expect(204);

        Reply accepted = client.post("/v1/ops/abs", "{'x': 1}", "Prefer", "respond-async", PREFIX, "/gpu");
        String job = "/v1/jobs/" + accepted.json().get("id").asString();
        assertThat(accepted.header("Location")).isEqualTo("/gpu" + job);
        assertThat(client.get(job + "?wait=60", PREFIX, "/gpu")
                        .json()
                        .at("/outputs/result/href")
                        .asString())
                .isEqualTo("/gpu" + job + "/outputs/result");
        client.send("DELETE", job, new byte[0]).expect(204);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "/gpu/ | /gpu",
                "/ | ''",
                "/ml, /gpu | /ml/gpu",
                "//other.test | /other.test",
                "/.//%2e./x | /x",
                "\\x\"><b>$1 | /%5Cx%22%3E%3Cb%3E%241"
            })
    void whateverIsSentThePrefixIsAPathOnThisHost(String sent, String prefix) {
        assertThat(client.get("/docs/", PREFIX, sent).header("Location")).isEqualTo(prefix + "/docs");
        assertThat(client.get("/", PREFIX, sent).text()).contains("src=\"" + prefix + "/console/app.js\"");
    }
}
