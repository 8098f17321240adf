package io.warpline.client;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import tools.jackson.databind.JsonNode;

/**
 * What your own kernel needs, and what its {@link Launch} did.
 *
 * @param registers a thread's
 * @param sharedBytes a block's, static and dynamic together
 * @param spillBytes a thread's local memory
 * @param log the compiler's warnings
 * @param occupancy only after a real run
 * @param time only after a real run: the kernel's own time, or with repeats the median
 * @param minTime only with repeats, as is {@code maxTime}
 * @param parameters only in a dry run, as is {@code ptx}
 */
public record KernelReport(
        String entry,
        List<Integer> grid,
        List<Integer> block,
        int registers,
        int sharedBytes,
        int spillBytes,
        String log,
        String printed,
        OptionalDouble occupancy,
        Optional<Duration> time,
        Optional<Duration> minTime,
        Optional<Duration> maxTime,
        List<Parameter> parameters,
        Optional<String> ptx) {
    /**
     * A parameter, as the compiler reports it.
     *
     * @param type such as {@code const float*}
     * @param dtype that of its value or its elements, if a tensor can have it
     */
    public record Parameter(String type, Optional<DType> dtype, boolean isPointer, boolean isConst) {
        static Parameter of(JsonNode parameter) {
            return new Parameter(
                    parameter.required("type").asString(),
                    parameter.path("dtype").stringValueOpt().map(DType::of),
                    parameter.required("pointer").asBoolean(),
                    parameter.required("const").asBoolean());
        }
    }

    /** The reports among a list of kernels. Only a user's own kernel has an entry. */
    static List<KernelReport> among(JsonNode kernels) {
        return kernels.valueStream()
                .filter(kernel -> kernel.has("entry"))
                .map(KernelReport::of)
                .toList();
    }

    private static KernelReport of(JsonNode kernel) {
        return new KernelReport(
                kernel.required("entry").asString(),
                kernel.path("grid").valueStream().map(JsonNode::asInt).toList(),
                kernel.path("block").valueStream().map(JsonNode::asInt).toList(),
                kernel.required("registers").asInt(),
                kernel.required("sharedBytes").asInt(),
                kernel.required("spillBytes").asInt(),
                kernel.path("log").stringValue(""),
                kernel.path("printed").stringValue(""),
                kernel.path("occupancy").doubleValueOpt(),
                duration(kernel.path("ms")),
                duration(kernel.path("minMs")),
                duration(kernel.path("maxMs")),
                kernel.path("parameters").valueStream().map(Parameter::of).toList(),
                kernel.path("ptx").stringValueOpt());
    }

    private static Optional<Duration> duration(JsonNode ms) {
        return ms.isNumber() ? Optional.of(Duration.ofNanos(Math.round(ms.asDouble() * 1e6))) : Optional.empty();
    }
}
