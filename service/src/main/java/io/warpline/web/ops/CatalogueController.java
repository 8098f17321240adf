package io.warpline.web.ops;

import com.fasterxml.jackson.annotation.JsonRawValue;
import io.warpline.executor.ExecutorPool;
import io.warpline.op.Op;
import io.warpline.op.OperandField;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.op.catalogue.launch.LaunchOp;
import io.warpline.problem.Code;
import io.warpline.tensor.DType;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.springframework.http.MediaType;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** Describes the ops, with the kernels that this machine's devices have for each. */
@RestController
class CatalogueController {
    record Listing(List<Entry> ops) {}

    record Entry(
            String name,
            String family,
            String summary,
            List<OperandField> operands,
            List<OptionEntry> options,
            List<String> outputs,
            List<String> types,
            List<String> kernels,
            Map<String, List<String>> kernelsByDevice,
            @JsonRawValue String example) {}

    record OptionEntry(String name, boolean required, String description, Map<String, Object> schema) {}

    private final ExecutorPool pool;

    CatalogueController(ExecutorPool pool) {
        this.pool = pool;
    }

    @GetMapping(path = "/v1/ops", produces = MediaType.APPLICATION_JSON_VALUE)
    Listing all() {
        return new Listing(Stream.concat(Catalogue.ops().stream(), Stream.of(LaunchOp.OP))
                .map(this::describe)
                .toList());
    }

    @GetMapping(path = "/v1/ops/{name}", produces = MediaType.APPLICATION_JSON_VALUE)
    Entry one(@PathVariable String name) {
        return describe(Catalogue.named(name, Code.NOT_FOUND));
    }

    private Entry describe(Op op) {
        List<OptionEntry> options = op.options().stream()
                .map(it -> new OptionEntry(
                        it.name(), it.required(), it.description(), it.type().schema()))
                .toList();
        Map<String, List<String>> byDevice = new LinkedHashMap<>();
        pool.executors()
                .forEach(it -> byDevice.put(it.device().id(), it.device().kernelNames(op.primitive())));
        Stream<String> kernels = byDevice.values().stream().flatMap(List::stream);
        return new Entry(
                op.name(),
                op.family(),
                op.summary(),
                op.operands(),
                options,
                op.outputs(),
                op.dtypes().stream().map(DType::toString).toList(),
                Stream.concat(Stream.of("auto"), kernels).distinct().toList(),
                byDevice,
                op.example());
    }
}
