package io.warpline.client;

import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NoSuchElementException;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * The outputs of a job, and the device that served it.
 *
 * @param seeds the seed of each draw that was given none, by its step's id
 * @param warnings what {@link Job.OnInvalid#WARN} let the job go on past
 * @param timings the service's time in {@code decode}, {@code queue}, {@code compile}, {@code upload}, {@code compute}
 *     and {@code download}, and in {@code total}
 * @param reports one for each {@link Launch}
 */
public record Result(
        String id,
        String device,
        Map<String, Tensor> outputs,
        Map<String, Long> seeds,
        List<Warning> warnings,
        Map<String, Duration> timings,
        List<KernelReport> reports) {
    private static final Pattern TIMING = Pattern.compile("(\\w+);dur=(\\d+(?:\\.\\d+)?(?:E-?\\d+)?)");

    /** A warning about an invalid value, described as a {@link WarplineException} would describe it. */
    public record Warning(String code, String detail, Optional<String> step, Optional<String> field) {
        static Warning of(JsonNode warning) {
            return new Warning(
                    warning.required("code").asString(),
                    warning.required("detail").asString(),
                    warning.path("step").stringValueOpt(),
                    warning.path("field").stringValueOpt());
        }
    }

    static Result read(Reply reply) throws IOException {
        Wire.Tensors tensors = Wire.readTensors(reply);
        Map<String, Long> seeds = new LinkedHashMap<>();
        tensors.notes().path("seeds").forEachEntry((step, seed) -> seeds.put(step, seed.asLong()));
        Map<String, Duration> timings = new LinkedHashMap<>();
        TIMING.matcher(String.join(",", reply.headers().allValues("Server-Timing")))
                .results()
                .forEach(phase -> timings.put(
                        phase.group(1), Duration.ofNanos(Math.round(Double.parseDouble(phase.group(2)) * 1e6))));
        return new Result(
                reply.headers().firstValue("Warpline-Job").orElseThrow(),
                reply.headers().firstValue("Warpline-Device").orElseThrow(),
                Collections.unmodifiableMap(tensors.byName()),
                Collections.unmodifiableMap(seeds),
                tensors.notes().path("warnings").valueStream().map(Warning::of).toList(),
                Collections.unmodifiableMap(timings),
                KernelReport.among(tensors.notes().path("launches")));
    }

    /** The only output. */
    public Tensor get() {
        if (outputs.size() != 1) {
            throw new IllegalStateException("the job's outputs are " + outputs.keySet() + "; name one");
        }
        return outputs.values().iterator().next();
    }

    public Tensor get(String name) {
        Tensor output = outputs.get(name);
        if (output == null) {
            throw new NoSuchElementException("the job's outputs are " + outputs.keySet() + ", and not " + name);
        }
        return output;
    }

    /** The report of the job's last launch. */
    public KernelReport report() {
        if (reports.isEmpty()) {
            throw new NoSuchElementException("the job launched no kernel of your own, so it has no report");
        }
        return reports.get(reports.size() - 1);
    }

    /** With each {@code id.output} as {@code output}. */
    Result withoutStepIds() {
        Map<String, Tensor> renamed = new LinkedHashMap<>();
        outputs.forEach((name, tensor) -> renamed.put(name.substring(name.indexOf('.') + 1), tensor));
        return new Result(id, device, Collections.unmodifiableMap(renamed), seeds, warnings, timings, reports);
    }
}
