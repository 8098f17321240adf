package io.warpline.oip;

import io.warpline.memory.HostMemory;
import io.warpline.op.Op;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.plan.JobReader;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.health.actuate.endpoint.HealthDescriptor;
import org.springframework.boot.health.actuate.endpoint.HealthEndpoint;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.info.BuildProperties;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;

/** Serves the protocol's routes for health, server metadata and model metadata. */
@RestController
@RequestMapping(path = "/v2", produces = MediaType.APPLICATION_JSON_VALUE)
class MetadataController {
    private static final String PLATFORM = "warpline";

    record Server(String name, String version, List<String> extensions) {}

    record IndexEntry(String name, String version, String state, String reason) {}

    record Model(
            String name,
            List<String> versions,
            String platform,
            List<Models.Tensor> inputs,
            List<Models.Tensor> outputs) {}

    private final HealthEndpoint health;
    private final JobReader reader;
    private final HostMemory hostMemory;
    private final String release;

    MetadataController(
            HealthEndpoint health, JobReader reader, HostMemory hostMemory, Optional<BuildProperties> build) {
        this.health = health;
        this.reader = reader;
        this.hostMemory = hostMemory;
        this.release = build.map(BuildProperties::getVersion).orElse("unknown");
    }

    @GetMapping({"", "/"})
    Server server() {
        return new Server(PLATFORM, release, List.of("binary_tensor_data", "model_configuration", "parameters"));
    }

    @GetMapping("/health/live")
    Map<String, Boolean> live() {
        requireUp("liveness");
        return Map.of("live", true);
    }

    @GetMapping("/health/ready")
    Map<String, Boolean> ready() {
        requireUp("readiness");
        return Map.of("ready", true);
    }

    private void requireUp(String probe) {
        HealthDescriptor state = health.healthForPath(probe);
        Status status = state == null ? Status.UNKNOWN : state.getStatus();
        if (!status.equals(Status.UP)) {
            throw new Problem(
                    status.equals(Status.DOWN) ? Code.DEVICE_LOST : Code.SHUTTING_DOWN,
                    "the service's %s is %s; /actuator/health says why.".formatted(probe, status));
        }
    }

    @PostMapping("/repository/index")
    List<IndexEntry> index() {
        return Catalogue.ops().stream()
                .map(op -> new IndexEntry(op.name(), Models.VERSION, "READY", ""))
                .toList();
    }

    @GetMapping({"/models/{name}/ready", "/models/{name}/versions/{version}/ready"})
    Map<String, Object> modelReady(@PathVariable String name, @PathVariable @Nullable String version) {
        Op op = Models.named(name, version);
        requireUp("readiness");
        return Map.of("name", op.name(), "ready", true);
    }

    @GetMapping({"/models/{name}", "/models/{name}/versions/{version}"})
    Model model(@PathVariable String name, @PathVariable @Nullable String version) {
        Models.Signature signature = signature(name, version);
        return new Model(name, List.of(Models.VERSION), PLATFORM, signature.inputs(), signature.outputs());
    }

    /** The part of Triton's ModelConfig that its clients read. */
    @GetMapping({"/models/{name}/config", "/models/{name}/versions/{version}/config"})
    Map<String, Object> config(@PathVariable String name, @PathVariable @Nullable String version) {
        Models.Signature signature = signature(name, version);
        return Map.ofEntries(
                Map.entry("name", name),
                Map.entry("platform", PLATFORM),
                Map.entry("max_batch_size", 0),
                Map.entry("input", configured(signature.inputs())),
                Map.entry("output", configured(signature.outputs())));
    }

    private static List<Map<String, Object>> configured(List<Models.Tensor> tensors) {
        return tensors.stream()
                .map(it -> it.optional()
                        ? Map.<String, Object>of(
                                "name", it.name(), "data_type", typeOf(it), "dims", it.shape(), "optional", true)
                        : Map.<String, Object>of("name", it.name(), "data_type", typeOf(it), "dims", it.shape()))
                .toList();
    }

    private static String typeOf(Models.Tensor tensor) {
        return "TYPE_" + tensor.datatype();
    }

    private Models.Signature signature(String name, @Nullable String version) {
        try (HostMemory.Scope memory = hostMemory.openScope()) {
            return Models.signature(Models.named(name, version), reader, memory);
        }
    }
}
