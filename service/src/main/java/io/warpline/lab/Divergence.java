package io.warpline.lab;

import static io.warpline.lab.Findings.against;
import static io.warpline.lab.Findings.named;

import io.warpline.primitive.Probe;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Shows the cost of warp divergence, by letting the same branch vary by thread or only by warp. */
final class Divergence extends Experiment {
    private static final Parameter.Bounded ELEMENTS =
            new Parameter.Bounded("elements", "The threads to run.", 1, 1 << 20, 1 << 22);
    private static final Parameter.Bounded ROUNDS =
            new Parameter.Bounded("rounds", "Multiply-adds on each path.", 1, 1024, 4096);

    private static final String BY_THREAD = "threads of a warp differ";
    private static final String BY_WARP = "only warps differ";
    private static final String PATHS = "paths";

    Divergence() {
        super(
                "divergence",
                "A branch with 1 to 32 paths of equal cost, taken differently by the threads of a warp or only by whole warps.",
                List.of(ELEMENTS, ROUNDS),
                Plot.lines(PATHS, "paths", Row.MEDIAN_MS, "ms").by(Row.VARIANT).withLogY());
    }

    @Override
    void run(Bench bench) {
        int count = bench.get(ELEMENTS);
        int rounds = bench.get(ROUNDS);
        List<IntUnaryOperator> onPath = IntStream.range(0, Words.WARP)
                .mapToObj(path -> Words.churned(path + 1, rounds))
                .toList();
        for (int paths : sizesUpTo(Words.WARP, 2, 1)) {
            for (int run : List.of(1, Words.WARP)) {
                Probe probe = new Probe(
                        "branching",
                        Map.of(),
                        Probe.Grid.covering(count, Words.THREADS, 1),
                        List.of(Words.input(count)),
                        Words.output(count),
                        List.of(
                                new Probe.Argument("count", count),
                                new Probe.Argument("run", run),
                                new Probe.Argument("paths", paths),
                                new Probe.Argument("multiplier", Words.MULTIPLIER),
                                new Probe.Argument("rounds", rounds)));
                IntUnaryOperator expected = i -> onPath.get(i / run % paths).applyAsInt(Words.scrambled(i));
                bench.measure(Trial.of(run == 1 ? BY_THREAD : BY_WARP, probe, expected))
                        .with(PATHS, paths);
            }
        }
    }

    @Override
    String finding(List<Row> rows) {
        List<Row> byThread = named(rows, BY_THREAD);
        List<Row> byWarp = named(rows, BY_WARP);
        return ("When the threads of a warp take 2 paths, the kernel is %s with one path; when they take 32, it is %s with one."
                        + " When whole warps take those 32 paths, it is %s with one.")
                .formatted(
                        against(byThread.get(1), byThread.getFirst()),
                        against(byThread.getLast(), byThread.getFirst()),
                        against(byWarp.getLast(), byWarp.getFirst()));
    }
}
