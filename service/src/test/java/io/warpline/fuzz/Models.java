package io.warpline.fuzz;

import io.warpline.format.value.Value;
import io.warpline.job.PreparedJob;
import io.warpline.memory.HostMemory;
import io.warpline.onnx.OnnxModel;
import io.warpline.onnx.file.Bytes;
import io.warpline.op.catalogue.launch.TenantCompiler;
import io.warpline.plan.Fields;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Program;
import io.warpline.plan.TensorPattern;
import io.warpline.plan.analysis.ProgramCheck;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/** Reads an ONNX file, checks it as its put would, and calls it on the CPU. */
final class Models {
    private static final TensorSource.Key KEY = new TensorSource.Key("", "model");

    /** Devices keep weights by their version, so each model has its own. */
    private static long version;

    private Models() {}

    static void check(byte[] input) {
        Bytes file = Bytes.of(MemorySegment.ofArray(input));
        try (HostMemory.Scope memory = Jobs.MEMORY.openScope()) {
            Fields options = new Fields(Map.of());
            OnnxModel model = OnnxModel.read(file, _ -> file, options, KEY, ++version, memory);
            Program program = Jobs.READER.readModel(KEY.name(), version, model, options);
            var _ = ProgramCheck.check(program, _ -> Optional.empty(), memory, Jobs.RANK, TenantCompiler.NONE);
            SequencedMap<String, Value> arguments = new LinkedHashMap<>();
            program.requiredParameters().forEach((name, pattern) -> arguments.put(name, ones(pattern, memory)));
            JobSpec call = Jobs.READER.readProgramCall(program, Map.of("inputs", Value.of(arguments)), null, memory);
            PreparedJob job = Jobs.RUNNER.prepare("", call, _ -> Optional.empty(), memory, System.nanoTime());
            if (Jobs.isQuick(call, memory)) {
                job.run();
            }
        } catch (Problem problem) {
            Target.fair(problem);
        }
    }

    private static Value ones(TensorPattern pattern, HostAllocator memory) {
        Shape shape = Shape.of(pattern.shape().stream()
                .map(extent -> extent instanceof TensorPattern.Fixed(long size) ? size : 2L)
                .toList());
        HostTensor tensor = HostTensor.allocate(new TensorType(pattern.dtype(), shape), memory);
        for (long index = 0; index < shape.size(); index++) {
            pattern.dtype().store(tensor.data(), index, 1);
        }
        return Value.of(tensor);
    }
}
