package io.warpline.fuzz;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.warpline.backend.cpu.CpuDevices;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.format.json.Json;
import io.warpline.format.json.JsonDocuments;
import io.warpline.format.value.Value;
import io.warpline.job.JobRunner;
import io.warpline.job.PreparedJob;
import io.warpline.job.launch.Policies;
import io.warpline.memory.HostMemory;
import io.warpline.oip.Inferences;
import io.warpline.plan.Graph;
import io.warpline.plan.JobReader;
import io.warpline.plan.JobSpec;
import io.warpline.plan.JobWriter;
import io.warpline.plan.Planner;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Plans a job, plans it again as a background job would be read back, and runs it on the CPU. */
final class Jobs {
    /** A larger job is only planned. A timeout in place of this would make no two runs alike. */
    private static final double MOST_WORK = 1 << 21;

    private static final long MOST_ROUNDS = 1000;

    static final int RANK = 8;
    private static final JobListener NOBODY = JobListener.all(List.of());
    static final HostMemory MEMORY = new HostMemory(8 << 20);
    static final JobReader READER = new JobReader(1000);
    static final JobRunner RUNNER = new JobRunner(
            new ExecutorPool(CpuDevices.open(1), "", new ExecutorPool.Sizing(1, 8, _ -> 8 << 20), NOBODY),
            NOBODY,
            RANK,
            true,
            Policies.NOBODY);

    private Jobs() {}

    static void check(byte[] choices) {
        String document = JobMaker.job(choices);
        try (HostMemory.Scope memory = MEMORY.openScope()) {
            JobSpec spec = READER.readJob(Json.read(document, memory).fields(), Map.of());
            PreparedJob job = RUNNER.prepare("", spec, _ -> Optional.empty(), memory, System.nanoTime());
            requireSameWhenReadBack(spec, job, memory);
            if (isQuick(spec, memory)) {
                job.run();
            }
        } catch (Problem problem) {
            Target.fair(problem);
        } catch (RuntimeException | AssertionError fault) {
            throw new AssertionError(document, fault);
        }
    }

    /** Reads and plans a call of {@code concat}. Its JSON is the first line, and its binary tensors are the rest. */
    static void checkInference(byte[] body) throws IOException {
        int lineEnd = new String(body, ISO_8859_1).indexOf('\n');
        try (HostMemory.Scope memory = MEMORY.openScope()) {
            JobSpec spec = Inferences.read("concat", body, lineEnd < 0 ? -1 : lineEnd + 1, READER, memory);
            RUNNER.prepare("", spec, _ -> Optional.empty(), memory, System.nanoTime());
        } catch (Problem problem) {
            Target.fair(problem);
        }
    }

    static boolean isQuick(JobSpec spec, HostAllocator memory) {
        Graph graph = Planner.plan(spec, _ -> Optional.empty(), memory, RANK).graph();
        double work = graph.instructions().stream()
                .mapToDouble(instruction -> instruction.primitive().work())
                .sum();
        return work <= MOST_WORK && graph.allLoops().stream().allMatch(loop -> loop.maxIterations() <= MOST_ROUNDS);
    }

    private static void requireSameWhenReadBack(JobSpec spec, PreparedJob job, HostAllocator memory) {
        try {
            JobWriter.Written written = JobWriter.write(spec, memory);
            Map<String, Value> attached = new HashMap<>();
            written.attached().forEach((name, tensor) -> attached.put(name, Value.of(tensor)));
            JobSpec again = READER.readJob(
                    JsonDocuments.read(written.document(), memory).fields(), attached);
            if (!RUNNER.prepare("", again, _ -> Optional.empty(), memory, System.nanoTime())
                    .outputTypes()
                    .equals(job.outputTypes())) {
                throw new AssertionError("it has other outputs when read back");
            }
        } catch (Problem problem) {
            throw new AssertionError("it is refused when read back", problem);
        }
    }
}
