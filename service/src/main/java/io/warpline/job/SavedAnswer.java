package io.warpline.job;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.tensor.Receipt;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Base64;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.SequencedMap;
import org.jspecify.annotations.Nullable;

/**
 * The reply to a synchronous job that stored tensors, as it is saved under the job's idempotency key.
 *
 * @param elements each output's bytes in base64, or null if the outputs were too large to keep in a record
 */
record SavedAnswer(String id, JobSummary summary, @Nullable Map<String, String> elements) {
    private static final long MAX_OUTPUT_BYTES = 16 << 10;

    static SavedAnswer of(JobResult result, List<Receipt> stored) {
        long bytes = result.outputs().values().stream()
                .mapToLong(output -> output.type().bytes())
                .sum();
        JobSummary summary = JobSummary.of(result, stored);
        if (bytes > MAX_OUTPUT_BYTES) {
            return new SavedAnswer(result.id(), summary, null);
        }
        Map<String, String> elements = new LinkedHashMap<>();
        result.outputs()
                .forEach((name, output) -> elements.put(
                        name, Base64.getEncoder().encodeToString(output.data().toArray(ValueLayout.JAVA_BYTE))));
        return new SavedAnswer(result.id(), summary, elements);
    }

    SynchronousJobs.Completed toCompleted(HostAllocator memory) {
        if (elements == null) {
            throw new Problem(
                    Code.OUTPUTS_NOT_KEPT,
                    "the job %s already ran with this Idempotency-Key, and its store took effect, but outputs over %s are not kept; to be able to fetch them again, store them or run the job in the background."
                            .formatted(id, Problem.bytes(MAX_OUTPUT_BYTES)));
        }
        SequencedMap<String, HostTensor> outputs = new LinkedHashMap<>();
        summary.outputTypes().forEach((name, type) -> {
            HostTensor output = HostTensor.allocate(type, memory);
            byte[] bytes = Base64.getDecoder().decode(Objects.requireNonNull(elements.get(name)));
            output.data().copyFrom(MemorySegment.ofArray(bytes));
            outputs.put(name, output);
        });
        return new SynchronousJobs.Completed(summary.toResult(id, outputs), summary.stored());
    }
}
