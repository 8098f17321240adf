package io.warpline.web.experiments;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.web.Client;
import io.warpline.web.Contract;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import tools.jackson.databind.JsonNode;

/** The lab over HTTP, on the CPU. */
class LabRoutesTest {
    private static final Client CLIENT = Service.shared().client();
    private static final Contract CONTRACT = new Contract(CLIENT);

    private static Reply run(String nameAndQuery, String body) {
        Reply reply = CLIENT.post("/v1/experiments/" + nameAndQuery, body);
        CONTRACT.checkReply("POST", "/v1/experiments/{name}", reply);
        return reply;
    }

    @Test
    void theCatalogueSaysWhatTheCpuCanRun() {
        Reply reply = CLIENT.get("/v1/experiments").expect(200);
        CONTRACT.checkReply("GET", "/v1/experiments", reply);
        JsonNode experiments = reply.json().get("experiments");
        assertThat(experiments).hasSize(9).allSatisfy(experiment -> {
            String name = experiment.get("name").asString();
            if (List.of("gpu-vs-cpu", "matmul-ladder").contains(name)) {
                assertThat(experiment.get("devices").toString()).contains("cpu");
            } else {
                run(name + "?device=cpu", "")
                        .problem(
                                422,
                                "kernel_refused",
                                experiment.at("/unavailable/cpu").asString());
            }
        });
    }

    @Test
    void theCpuRunsItsHalfAndSaysSo() {
        JsonNode result = run("gpu-vs-cpu?device=cpu", "{'n': 33, 'repeats': 2}")
                .expect(200)
                .json();
        assertThat(result.get("rows").findValuesAsString("size")).containsExactly("8", "16", "33");
        assertThat(result.get("rows").findValuesAsString("device")).containsOnly("cpu");
        assertThat(result.get("rows").findValuesAsString("verified")).containsOnly("true");
        assertThat(result.get("skipped").findValuesAsString("variant")).containsExactly("GPU", "GPU with copies");
        assertThat(result.at("/parameters/dtype").asString()).isEqualTo("int32");
        assertThat(result.get("finding").asString()).contains("No GPU took part");
    }

    @Test
    void parametersCanBeParts() {
        JsonNode result = CLIENT.postParts(
                        "/v1/experiments/matmul-ladder", new Client.Part("n", "40"), new Client.Part("device", "cpu"))
                .expect(200)
                .json();
        assertThat(result.at("/parameters/n").asInt()).isEqualTo(40);
        assertThat(result.get("rows"))
                .isNotEmpty()
                .allSatisfy(row -> assertThat(row.get("error").asDouble()).isStrictlyBetween(0.0, 1e-6));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            nothing | {} | 404 | not_found | use gpu-vs-cpu
            gpu-vs-cpu | {'n': 2049} | 422 | invalid_argument | n must be from 1 to 2048, not 2049
            gpu-vs-cpu | {'n': 4294967297} | 422 | invalid_argument | n must be from 1 to 2048
            gpu-vs-cpu | {'n': 1.5} | 422 | invalid_argument | whole number
            gpu-vs-cpu?repeats=0 | {} | 422 | invalid_argument | repeats must be from 1 to 100
            gpu-vs-cpu | {'work': 'sort'} | 422 | invalid_argument | matmul or add
            gpu-vs-cpu | {'size': 8} | 422 | invalid_argument | use work, dtype, n
            gpu-vs-cpu?n=8 | {'n': 8} | 422 | invalid_argument | given twice
            gpu-vs-cpu | [1, 2] | 422 | invalid_argument | makes its own data
            gpu-vs-cpu | {'device': 'tpu'} | 422 | unknown_device | no device
            gpu-vs-cpu | {'timeout': 1e-9} | 504 | timeout | raise timeout
            """)
    void faultsAreNamed(String nameAndQuery, String body, int status, String code, String phrase) {
        run(nameAndQuery, body).problem(status, code, phrase);
    }
}
