package io.warpline.lab;

import static io.warpline.lab.Findings.against;
import static io.warpline.lab.Findings.fastest;
import static io.warpline.lab.Findings.figure;

import io.warpline.backend.Device;
import io.warpline.primitive.Hints;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;

/** Times a float32 product by each of our kernels, from the plainest to the best, and by the library's. */
final class MatmulLadder extends Experiment {
    private record Rung(String variant, String kernel) {}

    private static final Parameter.Bounded N = new Parameter.Bounded("n", "The side of the matrices.", 1, 1024, 4096);

    private static final List<Rung> ON_A_GPU = List.of(
            new Rung("naive", "naive"),
            new Rung("tiled", "tiled"),
            new Rung("register-tiled", "register_tiled"),
            new Rung("tensor-core", "split_f16"),
            new Rung("cuBLAS", "cublas"));
    private static final List<Rung> ON_THE_CPU =
            List.of(new Rung("blocked", "blocked"), new Rung("OpenBLAS", "openblas"));

    private static final String TFLOPS = "tflops";
    private static final String ERROR = "error";

    MatmulLadder() {
        super(
                "matmul-ladder",
                "A float32 product by naive, tiled, register-tiled and tensor-core kernels and by cuBLAS: speed, error, registers and shared memory.",
                List.of(N),
                Plot.bars(TFLOPS, "TFLOP/s"));
    }

    @Override
    Optional<String> whyNot(Device device) {
        return Optional.empty();
    }

    @Override
    void run(Bench bench) {
        int n = bench.get(N);
        Operands operands = Operands.random(DType.FLOAT32, Shape.of(1, n, n), bench.memory());
        ProductCheck check = new ProductCheck(operands);
        for (Rung rung : bench.device().isGpu() ? ON_A_GPU : ON_THE_CPU) {
            bench.unlessRefused(
                    rung.variant, () -> climb(bench, rung, operands, check).withRate(TFLOPS, 2e-12 * n * n * n));
        }
        if (!bench.device().isGpu()) {
            ON_A_GPU.forEach(rung -> bench.skip(rung.variant, "it needs a GPU."));
        }
    }

    private static Row climb(Bench bench, Rung rung, Operands operands, ProductCheck check) {
        double[] error = new double[1];
        Row row = bench.measure(operands.product(rung.variant, new Hints(rung.kernel, null), output -> {
            error[0] = check.error(output);
            return check.test(output);
        }));
        return row.with(ERROR, error[0]);
    }

    @Override
    String finding(List<Row> rows) {
        Row first = rows.getFirst();
        StringBuilder finding = new StringBuilder(
                "The %s kernel reaches %s TFLOP/s.".formatted(first.variant(), figure(first.number(TFLOPS))));
        for (int i = 1; i < rows.size(); i++) {
            Row row = rows.get(i);
            Row below = rows.get(i - 1);
            finding.append(
                    " The %s kernel is %s the %s one.".formatted(row.variant(), against(row, below), below.variant()));
        }
        Row best = fastest(rows);
        Row closest = Collections.min(rows, Comparator.comparingDouble(row -> row.number(ERROR)));
        return finding
                + String.format(
                        Locale.ROOT,
                        " Fastest: %s, at %s TFLOP/s. Least error: %s, at %.1e.",
                        best.variant(),
                        figure(best.number(TFLOPS)),
                        closest.variant(),
                        closest.number(ERROR));
    }
}
