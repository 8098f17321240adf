package io.warpline.monitor;

import io.warpline.Warpline;
import io.warpline.backend.cpu.CpuDevices;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.format.json.Json;
import io.warpline.job.JobRunner;
import io.warpline.memory.HostMemory;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.plan.JobReader;
import io.warpline.problem.Code;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The whole application, on a fake GPU and the CPU. */
final class MonitoredService implements AutoCloseable {
    static final String SUMMARY = "cuda:0 serves, since this is a test.";
    static final long BUDGET_BYTES = 1 << 20;

    /** Not a {@code @Configuration}, which other tests' component scans would find. */
    static class Devices {
        @Bean
        FakeGpu fakeGpu() {
            return new FakeGpu("cuda:0");
        }

        @Bean
        @Primary
        ExecutorPool poolWithAFakeGpu(FakeGpu gpu, List<JobListener> listeners) {
            return new ExecutorPool(
                    List.of(gpu, CpuDevices.open(1).getFirst()),
                    SUMMARY,
                    new ExecutorPool.Sizing(2, 8, _ -> BUDGET_BYTES),
                    JobListener.all(listeners));
        }
    }

    private final ConfigurableApplicationContext context;
    private final HttpClient http = HttpClient.newHttpClient();

    MonitoredService(Path data) {
        context = new SpringApplicationBuilder(Warpline.class, Devices.class)
                .run("--server.port=0", "--warpline.data-dir=" + data, "--logging.level.root=warn");
    }

    int port() {
        return context.getEnvironment().getRequiredProperty("local.server.port", Integer.class);
    }

    FakeGpu gpu() {
        return context.getBean(FakeGpu.class);
    }

    HttpResponse<String> get(String path) throws IOException, InterruptedException {
        URI uri = URI.create("http://localhost:" + port() + path);
        return http.send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofString());
    }

    JsonNode json(String path) throws IOException, InterruptedException {
        return parse(get(path).body());
    }

    /** Takes single quotes for double ones. */
    static JsonNode expected(String json) {
        return parse(json.replace('\'', '"'));
    }

    private static JsonNode parse(String json) {
        return JsonMapper.shared().readTree(json);
    }

    /** Runs one op on 3 float64 values. */
    void run(String op, String device) {
        try (HostMemory.Scope memory = context.getBean(HostMemory.class).openScope()) {
            var fields = Json.read("{\"x\": [1, 2, 3], \"device\": \"" + device + "\"}", memory)
                    .fields();
            var spec = context.getBean(JobReader.class).readCall(Catalogue.named(op, Code.UNKNOWN_OP), fields, null);
            context.getBean(JobRunner.class)
                    .prepare("", spec, _ -> Optional.empty(), memory, System.nanoTime())
                    .run();
        }
    }

    @Override
    public void close() {
        http.close();
        context.close();
    }
}
