package io.warpline.web.experiments;

import io.warpline.format.Payload;
import io.warpline.format.value.Value;
import io.warpline.lab.Lab;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.RequestDecoder;
import io.warpline.web.http.Tenants;
import jakarta.servlet.http.HttpServletRequest;
import java.util.List;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;

/** Lists the lab's experiments, and runs one while its client waits. */
@RestController
class LabController {
    record Listing(List<Lab.Entry> experiments) {}

    private final Lab lab;
    private final RequestDecoder.Factory decoders;

    LabController(Lab lab, RequestDecoder.Factory decoders) {
        this.lab = lab;
        this.decoders = decoders;
    }

    @GetMapping(path = "/v1/experiments", produces = MediaType.APPLICATION_JSON_VALUE)
    Listing all() {
        return new Listing(lab.catalogue());
    }

    @PostMapping(path = "/v1/experiments/{name}", produces = MediaType.APPLICATION_JSON_VALUE)
    Lab.Result run(@PathVariable String name, HttpServletRequest request) {
        String tenant = Tenants.of(request);
        try (RequestDecoder decoder = decoders.open(request)) {
            NamedValues fields = decoder.query();
            switch (decoder.body()) {
                case Payload.Empty _ -> {}
                case Payload.Single(Value value) when value.hasFields() -> fields.addAll(value.fields());
                case Payload.Form form -> form.parts().forEach(part -> fields.add(part.name(), text(part)));
                default -> throw takesNoData();
            }
            return lab.run(tenant, name, fields.rest(), decoder.memory());
        }
    }

    private static Value text(Payload.Part part) {
        return switch (part.content()) {
            case Payload.Text(Value value) -> value;
            case Payload.Single(Value value) -> value;
            default -> throw takesNoData().inField(part.name());
        };
    }

    private static Problem takesNoData() {
        return new Problem(
                Code.INVALID_ARGUMENT,
                "an experiment makes its own data; send its parameters as a JSON object, or in the query.");
    }
}
