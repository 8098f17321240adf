package io.warpline.plan;

import io.warpline.primitive.Buffer;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import io.warpline.primitive.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.LongFunction;

/**
 * A checked job as a list of primitives, the same for every device. Work that no result or guard needs is left out.
 *
 * @param uploads the buffers that start with the request's data
 * @param stored the buffers that are a device's copies of stored tensors
 * @param results the contiguous view of each value that is replied or stored, by the value's name
 * @param notes the seeds, and the warnings that are known before anything runs
 */
public record Graph(
        List<JobSpec.Step> steps,
        Map<Buffer, HostTensor> uploads,
        Map<Buffer, TensorSource> stored,
        List<Instruction> instructions,
        List<Guard> guards,
        SequencedMap<String, View> results,
        Notes notes) {

    /**
     * One primitive.
     *
     * @param stepIds the steps that are fused into it
     * @param position the index of the step that was being lowered when it was emitted
     */
    public record Instruction(Primitive primitive, Hints hints, List<String> stepIds, int position) {}

    /**
     * An integer that the device computes, and that can fail the job.
     *
     * @param warnsOnly whether the problem that it finds is a warning, and the job goes on
     */
    public record Guard(View scalar, LongFunction<Optional<Problem>> check, boolean warnsOnly) {}

    /** Primitives that come from no job's steps, as the lab's do. */
    public static Graph of(
            Map<Buffer, HostTensor> uploads, List<Instruction> instructions, SequencedMap<String, View> results) {
        return new Graph(List.of(), uploads, Map.of(), instructions, List.of(), results, Notes.NONE);
    }

    /** Adds the id of the instruction's step to the problem. */
    public Problem blame(Instruction instruction, Problem problem) {
        if (steps.isEmpty()) {
            return problem;
        }
        JobSpec.Step step = steps.get(instruction.position);
        return problem.inStep(step.id(), step.op().name());
    }
}
