package io.warpline.web.jobs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.web.Client;
import io.warpline.web.Client.Part;
import io.warpline.web.Contract;
import io.warpline.web.Reply;
import io.warpline.web.Service;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

/** The op launch over HTTP, with the real compiler, on the CPU device. */
class LaunchRoutesIT {
    private static final String ROUTE = "/v1/ops/launch";
    private static final String ADD = """
            // c = a + b, für alle i
            __global__ void add(const float* a, const float* b, float* c, int n) {
                int i = blockIdx.x * blockDim.x + threadIdx.x;
                if (i < n) c[i] = a[i] + b[i];
            }
            """;
    private static final String NOTHING = "{'source': '__global__ void nothing() {}', 'grid': 1, 'device': 'cpu'%s}";

    private static Client client;

    @BeforeAll
    static void needsTheCompiler() {
        var _ = TestNvrtc.openOrSkip();
        client = Service.shared().client();
    }

    private static Reply add(byte[] source) {
        return client.postParts(
                ROUTE + "?dryRun",
                new Part("source", source),
                new Part("a", Client.npy("float32", "[1, 2, 3]")),
                new Part("b", "[4, 5, 6]"),
                new Part("threads", "1000"),
                new Part("arguments", "[\"a\", \"b\", {\"output\": \"c\", \"shape\": [3]}, 3]"));
    }

    @Test
    void theCataloguesExampleRunsAsTheContractSays() {
        String example = client.get(ROUTE).json().get("example").toString();
        Contract contract = new Contract(client);
        Reply reply = client.post(ROUTE, example.getBytes(UTF_8)).expect(200);

        assertThat(contract.faultsOfRequest("POST", ROUTE, example)).isEmpty();
        contract.checkReply("POST", ROUTE, reply);
        assertThat(reply.json().at("/outputs/x/dtype").asString()).isEqualTo("int32");
    }

    @Test
    void aSourceFileGivesTheSameKernelHoweverItWasSaved() {
        JsonNode clean = add(ADD.getBytes(UTF_8)).expect(200).json().at("/kernels/0");
        assertThat(clean.get("entry").asString()).isEqualTo("add");
        assertThat(clean.get("grid")).hasToString("[4,1,1]");
        assertThat(clean.get("registers").asInt()).isPositive();
        assertThat(clean.get("ptx").asString()).contains("add.f32");

        String windows = "\uFEFF" + ADD.replace("\n", "\r\n");
        for (byte[] saved : List.of(windows.getBytes(UTF_8), windows.getBytes(UTF_16LE), ADD.getBytes(ISO_8859_1))) {
            assertThat(add(saved).expect(200).json().at("/kernels/0")).isEqualTo(clean);
        }
    }

    @Test
    void aMistakeIsReportedOnItsOwnLine() {
        JsonNode problem =
                add(("\n\n" + ADD.replace("b[i]", "d[i]")).getBytes(UTF_8)).problem(422, "compile_failed");

        assertThat(problem.get("log").asString()).contains("kernel.cu(6)", "\"d\"");
        assertThat(problem.get("step").asString()).isEqualTo("result");
    }

    @Test
    void withNoGpuARealRunIsRefusedWithAdvice() {
        client.post(ROUTE, NOTHING.formatted("")).problem(422, "kernel_refused", "dryRun");
        client.post(ROUTE, NOTHING.formatted(""), "Prefer", "respond-async").problem(422, "kernel_refused", "dryRun");
    }

    @Test
    void aProgramIsCompiledAndCheckedWhenItIsPut() {
        String program = """
                {'parameters': {'x': {'dtype': '%s', 'shape': ['n']}},
                 'steps': [{'id': 'k', 'op': 'launch', 'source': '__global__ void twice(float* y, int n) { y[0] *= 2; }',
                            'threads': 'n', 'arguments': [{'output': 'y', 'from': 'x'}, 'n']}]}""";
        try (Service service = Service.start()) {
            Client own = service.client();
            own.send("PUT", "/v1/programs/twice", Client.json(program.formatted("int32")))
                    .problem(422, "invalid_dtype", "argument 1 of twice", "float32");
            own.send("PUT", "/v1/programs/twice", Client.json(program.formatted("float32")))
                    .expect(201);
            own.send("PUT", "/v1/programs/launch", Client.json(program.formatted("float32")))
                    .problem(422, "invalid_argument");
            service.restart();

            JsonNode planned = own.post("/v1/programs/twice?dryRun", "{'x': [1, 2, 3]}")
                    .expect(200)
                    .json();
            assertThat(planned.at("/outputs/k/shape")).hasToString("[3]");
            assertThat(planned.at("/kernels/0/entry").asString()).isEqualTo("twice");
            assertThat(own.get("/v2/models/twice").expect(200).text()).contains("FP32");
            own.get("/v2/models/launch").expect(404);
        }
    }

    @Test
    void onlyTheListedTenantsMayLaunch() {
        String dryRun = NOTHING.formatted(", 'dryRun': true");
        String[] first = {"Authorization", "Bearer first-0123456789abcdef"};
        String[] second = {"Authorization", "Bearer second-0123456789abcdef"};
        String firstKey = "--warpline.auth.keys.default=first-0123456789abcdef";
        String secondKey = "--warpline.auth.keys.second=second-0123456789abcdef";

        try (Service service = Service.start(firstKey, secondKey)) {
            service.client().post(ROUTE, dryRun, first).problem(403, "forbidden", "warpline.kernels.tenants");
        }
        try (Service service = Service.start(firstKey, secondKey, "--warpline.kernels.tenants=second")) {
            service.client().post(ROUTE, dryRun, second).expect(200);
            service.client().post(ROUTE, dryRun, first).problem(403, "forbidden");
        }
        try (Service service = Service.start("--warpline.kernels.tenants=")) {
            service.client().post(ROUTE, dryRun).problem(403, "forbidden");
        }
    }
}
