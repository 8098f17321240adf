package io.warpline.lab;

import static io.warpline.lab.Findings.against;
import static io.warpline.lab.Findings.figure;
import static io.warpline.lab.Findings.named;

import io.warpline.backend.Device;
import io.warpline.primitive.Hints;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** Times the same work on the GPU and the CPU over a range of sizes, to find where the GPU starts to win. */
final class GpuVsCpu extends Experiment {
    private static final Parameter.Choice WORK =
            new Parameter.Choice("work", "A matrix product or a vector add.", List.of("matmul", "add"));
    private static final Parameter.Choice DTYPE =
            new Parameter.Choice("dtype", "The operands' type.", List.of("int32", "float32"));
    private static final Parameter.Bounded N =
            new Parameter.Bounded("n", "The side of the largest matrices, for matmul.", 1, 512, 2048);
    private static final Parameter.Bounded ELEMENTS =
            new Parameter.Bounded("elements", "The length of the longest vectors, for add.", 1, 1 << 24, 1 << 26);

    private static final String CPU = "CPU";
    private static final String GPU = "GPU";
    private static final String WITH_COPIES = "GPU with copies";
    private static final String SIZE = "size";

    GpuVsCpu() {
        super(
                "gpu-vs-cpu",
                "A product or a vector add on the CPU and the GPU, with and without the copies, and the size at which the GPU wins.",
                List.of(WORK, DTYPE, N, ELEMENTS),
                Plot.lines(SIZE, "side of the matrices, or length of the vectors", Row.MEDIAN_MS, "ms")
                        .by(Row.VARIANT)
                        .withLogY());
    }

    @Override
    Optional<String> whyNot(Device device) {
        return Optional.empty();
    }

    @Override
    void run(Bench bench) {
        boolean product = bench.get(WORK).equals("matmul");
        DType dtype = bench.get(DTYPE).equals("int32") ? DType.INT32 : DType.FLOAT32;
        for (int size : product ? sizesUpTo(bench.get(N), 2, 8) : sizesUpTo(bench.get(ELEMENTS), 4, 256)) {
            Operands operands =
                    Operands.random(dtype, product ? Shape.of(1, size, size) : Shape.of(size), bench.memory());
            Function<String, Trial> trial =
                    product ? it -> operands.product(it, Hints.NONE, new ProductCheck(operands)) : operands::sum;
            bench.measureOnCpu(trial.apply(CPU)).with(SIZE, size);
            if (bench.device().isGpu()) {
                bench.measure(trial.apply(GPU)).with(SIZE, size);
                bench.measureWithCopies(trial.apply(WITH_COPIES)).with(SIZE, size);
            }
            operands.release(bench.memory());
        }
        if (!bench.device().isGpu()) {
            List.of(GPU, WITH_COPIES).forEach(variant -> bench.skip(variant, "the experiment ran on the CPU alone."));
        }
    }

    @Override
    String finding(List<Row> rows) {
        List<Row> cpu = named(rows, CPU);
        List<Row> gpu = named(rows, GPU);
        List<Row> copying = named(rows, WITH_COPIES);
        Row largest = cpu.getLast();
        String opening = "At size %s the CPU takes %s ms.".formatted(largest.text(SIZE), figure(largest.ms()));
        if (gpu.isEmpty()) {
            return opening + " No GPU took part, so there is nothing to compare it with.";
        }
        return "%s The GPU is %s that, and with the copies %s that. Without the copies it %s. With them it %s."
                .formatted(
                        opening,
                        against(gpu.getLast(), largest),
                        against(copying.getLast(), largest),
                        wins(gpu, cpu),
                        wins(copying, cpu));
    }

    /** A win counts only if it holds at every larger size. */
    private static String wins(List<Row> gpu, List<Row> cpu) {
        int first = gpu.size();
        while (first > 0 && gpu.get(first - 1).ms() < cpu.get(first - 1).ms()) {
            first--;
        }
        if (first == gpu.size()) {
            return "has not won by size " + gpu.getLast().text(SIZE) + ", the largest tried";
        }
        return "wins from size " + gpu.get(first).text(SIZE) + (first == 0 ? ", the smallest tried" : " on");
    }
}
