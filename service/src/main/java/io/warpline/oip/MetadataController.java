package io.warpline.oip;

import io.warpline.format.json.Json;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.http.Tenants;
import jakarta.servlet.http.HttpServletRequest;
import jakarta.servlet.http.HttpServletResponse;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.availability.ApplicationAvailability;
import org.springframework.boot.availability.LivenessState;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.info.BuildProperties;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RestController;
import tools.jackson.core.JsonGenerator;
import tools.jackson.core.exc.JacksonIOException;

/** Serves the protocol's routes for health, server metadata and model metadata. */
@RestController
@RequestMapping(path = "/v2", produces = MediaType.APPLICATION_JSON_VALUE)
class MetadataController {
    private static final String PLATFORM = "warpline";

    record Server(String name, String version, List<String> extensions) {}

    record Metadata(
            String name,
            List<String> versions,
            String platform,
            List<ModelSignature.Tensor> inputs,
            List<ModelSignature.Tensor> outputs) {}

    private final ApplicationAvailability availability;
    private final HealthIndicator devices;
    private final Models models;
    private final String release;

    /** It reads what the actuator's probes read, since their endpoint exists only while the operator exposes it. */
    MetadataController(
            ApplicationAvailability availability,
            @Qualifier("devices") HealthIndicator devices,
            Models models,
            Optional<BuildProperties> build) {
        this.availability = availability;
        this.devices = devices;
        this.models = models;
        this.release = build.map(BuildProperties::getVersion).orElse("unknown");
    }

    @GetMapping({"", "/"})
    Server server() {
        return new Server(PLATFORM, release, List.of("binary_tensor_data", "model_configuration", "parameters"));
    }

    @GetMapping("/health/live")
    Map<String, Boolean> live() {
        requireLive();
        return Map.of("live", true);
    }

    @GetMapping("/health/ready")
    Map<String, Boolean> ready() {
        requireReady();
        return Map.of("ready", true);
    }

    private void requireLive() {
        Health health = devices.health(false);
        if (health == null || !health.getStatus().equals(Status.UP)) {
            throw new Problem(Code.DEVICE_LOST, "the service has lost a device; its log says why.");
        }
        if (availability.getLivenessState() != LivenessState.CORRECT) {
            throw new Problem(Code.SHUTTING_DOWN, "the service is starting or stopping.");
        }
    }

    private void requireReady() {
        requireLive();
        if (availability.getReadinessState() != ReadinessState.ACCEPTING_TRAFFIC) {
            throw new Problem(Code.SHUTTING_DOWN, "the service is starting or stopping.");
        }
    }

    @PostMapping("/repository/index")
    void index(HttpServletRequest request, HttpServletResponse response) throws IOException {
        response.setContentType(MediaType.APPLICATION_JSON_VALUE);
        try (JsonGenerator json = Json.generator(response.getOutputStream())) {
            json.writeStartArray();
            models.forEach(
                    Tenants.of(request),
                    (name, version) -> json.writeStartObject()
                            .writeStringProperty("name", name)
                            .writeStringProperty("version", version)
                            .writeStringProperty("state", "READY")
                            .writeStringProperty("reason", "")
                            .writeEndObject());
            json.writeEndArray();
        } catch (JacksonIOException e) {
            throw e.getCause();
        }
    }

    @GetMapping({"/models/{name}/ready", "/models/{name}/versions/{version}/ready"})
    Map<String, Object> modelReady(
            @PathVariable String name, @PathVariable @Nullable String version, HttpServletRequest request) {
        models.requireExists(Tenants.of(request), name, version);
        requireReady();
        return Map.of("name", name, "ready", true);
    }

    @GetMapping({"/models/{name}", "/models/{name}/versions/{version}"})
    Metadata model(@PathVariable String name, @PathVariable @Nullable String version, HttpServletRequest request) {
        String tenant = Tenants.of(request);
        ModelSignature signature = models.signature(tenant, name, version);
        return new Metadata(name, models.versions(tenant, name), PLATFORM, signature.inputs(), signature.outputs());
    }

    /** The part of Triton's ModelConfig that its clients read. */
    @GetMapping({"/models/{name}/config", "/models/{name}/versions/{version}/config"})
    Map<String, Object> config(
            @PathVariable String name, @PathVariable @Nullable String version, HttpServletRequest request) {
        ModelSignature signature = models.signature(Tenants.of(request), name, version);
        return Map.ofEntries(
                Map.entry("name", name),
                Map.entry("platform", PLATFORM),
                Map.entry("max_batch_size", 0),
                Map.entry("input", configured(signature.inputs())),
                Map.entry("output", configured(signature.outputs())));
    }

    private static List<Map<String, Object>> configured(List<ModelSignature.Tensor> tensors) {
        return tensors.stream()
                .map(it -> it.optional()
                        ? Map.<String, Object>of(
                                "name", it.name(), "data_type", typeOf(it), "dims", it.shape(), "optional", true)
                        : Map.<String, Object>of("name", it.name(), "data_type", typeOf(it), "dims", it.shape()))
                .toList();
    }

    private static String typeOf(ModelSignature.Tensor tensor) {
        return tensor.datatype().equals(Datatypes.BYTES) ? "TYPE_STRING" : "TYPE_" + tensor.datatype();
    }
}
