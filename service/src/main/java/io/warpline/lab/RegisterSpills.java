package io.warpline.lab;

import static io.warpline.lab.Findings.against;
import static io.warpline.lab.Findings.fastest;
import static io.warpline.lab.Findings.occupancy;

import io.warpline.primitive.Probe;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.IntUnaryOperator;
import java.util.stream.IntStream;

/** Shows the trade between occupancy and register spills, by compiling one kernel to use fewer and fewer registers. */
final class RegisterSpills extends Experiment {
    private static final Parameter.Bounded ELEMENTS =
            new Parameter.Bounded("elements", "The threads to run.", 1, 1 << 20, 1 << 21);
    private static final Parameter.Bounded ROUNDS =
            new Parameter.Bounded("rounds", "How often each thread goes through its 96 values.", 1, 64, 256);

    private static final int VALUES = 96;
    private static final int THREADS = 128;
    private static final int FACTOR = Words.MULTIPLIER - 1;

    /** The most is 1,024 threads, which every SM can hold. */
    private static final List<Integer> RESIDENT_BLOCKS = List.of(4, 5, 6, 7, 8);

    RegisterSpills() {
        super(
                "register-spills",
                "A kernel that keeps 96 values alive, under ever tighter limits on its registers: more occupancy, and more spills.",
                List.of(ELEMENTS, ROUNDS),
                Plot.bars(Row.MEDIAN_MS, "ms"));
    }

    @Override
    void run(Bench bench) {
        int count = bench.get(ELEMENTS);
        int rounds = bench.get(ROUNDS);
        IntUnaryOperator stirred = Words.shortcut(start -> stir(start, rounds));
        for (int blocks : RESIDENT_BLOCKS) {
            Probe probe = new Probe(
                    "many_live_values",
                    Map.of("VALUES", VALUES, "BLOCKS", blocks),
                    Probe.Grid.covering(count, THREADS, 1),
                    List.of(Words.input(count)),
                    Words.output(count),
                    List.of(
                            new Probe.Argument("count", count),
                            new Probe.Argument("factor", FACTOR),
                            new Probe.Argument("rounds", rounds)));
            bench.measure(Trial.of(blocks + " blocks an SM", probe, i -> stirred.applyAsInt(Words.scrambled(i))));
        }
    }

    /** What many_live_values.cu makes of a word. */
    private static int stir(int start, int rounds) {
        int[] values = IntStream.range(0, VALUES).map(j -> start + j).toArray();
        for (int round = 0; round < rounds; round++) {
            for (int j = 0; j < VALUES; j++) {
                values[j] += values[(j + 1) % VALUES] * FACTOR;
            }
        }
        return Arrays.stream(values).reduce(start, (digest, value) -> digest * (FACTOR + 1) + value);
    }

    @Override
    String finding(List<Row> rows) {
        Row roomy = rows.getFirst();
        Row tight = rows.getLast();
        return "With %s, the kernel is %s with %s. It is fastest with %s registers."
                .formatted(
                        describe(tight),
                        against(tight, roomy),
                        describe(roomy),
                        fastest(rows).text("registers"));
    }

    private static String describe(Row row) {
        return "%s registers a thread (%s bytes spilled, %s)"
                .formatted(row.text("registers"), row.text("spillBytes"), occupancy(row));
    }
}
