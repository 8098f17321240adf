package io.warpline.lab;

import static io.warpline.lab.Findings.against;
import static io.warpline.lab.Findings.bandwidth;
import static io.warpline.lab.Findings.fastest;
import static io.warpline.lab.Findings.occupancy;
import static io.warpline.lab.Findings.slowest;
import static io.warpline.lab.Findings.where;

import io.warpline.primitive.Probe;
import java.util.List;
import java.util.Map;

/** Tests the rule of thumb that a block needs four times 128 threads to hide memory's latency. */
final class BlockSize extends Experiment {
    private static final Parameter.Bounded ELEMENTS =
            new Parameter.Bounded("elements", "The 32-bit words to read and write.", 1, 1 << 25, 1 << 27);
    private static final List<Integer> SIZES = List.of(32, 48, 64, 100, 128, 200, 256, 384, 500, 512, 768, 1000, 1024);
    private static final int TURNS = 16;
    private static final int LARGE = 4 * 128;

    private static final String THREADS = "threads";
    private static final String WARPS = "warps";
    private static final String WHOLE_WARPS = "multiple of 32";

    BlockSize() {
        super(
                "block-size",
                "Blocks of 32 to 1,024 threads, their occupancy, and whether 512 or more hide memory latency better.",
                List.of(ELEMENTS),
                Plot.lines(THREADS, "threads a block", Row.GB_PER_SECOND, "GB/s")
                        .by(WARPS));
    }

    @Override
    void run(Bench bench) {
        int count = bench.get(ELEMENTS);
        for (int threads : SIZES) {
            Probe probe = new Probe(
                    "one_load_at_a_time",
                    Map.of("TURNS", TURNS),
                    Probe.Grid.covering(count, threads, TURNS),
                    List.of(Words.input(count)),
                    Words.output(count),
                    List.of(new Probe.Argument("count", count)));
            bench.measure(Trial.of(threads + " threads", probe, i -> Words.scrambled(i) + 1))
                    .with(WARPS, threads % Words.WARP == 0 ? WHOLE_WARPS : "last warp part empty")
                    .withBandwidth(2L * Integer.BYTES * count);
        }
    }

    @Override
    String finding(List<Row> rows) {
        Row large = fastest(where(rows, row -> row.number(THREADS) >= LARGE));
        Row small = fastest(where(rows, row -> row.number(THREADS) < LARGE));
        Row ragged = fastest(where(rows, row -> !row.text(WARPS).equals(WHOLE_WARPS)));
        Row whole = fastest(where(rows, row -> row.text(WARPS).equals(WHOLE_WARPS)));
        boolean holds = small.ms() / large.ms() > Findings.NOISE;
        return ("Blocks of at least 4 × 128 threads %s memory latency better on this card: the best of them, %s, is %s the"
                        + " best smaller block, %s. The slowest is %s. The best size that is no multiple of 32, %s, is %s the best that is one.")
                .formatted(
                        holds ? "do hide" : "do not hide",
                        describe(large),
                        against(large, small),
                        describe(small),
                        describe(slowest(rows)),
                        ragged.variant(),
                        against(ragged, whole));
    }

    private static String describe(Row row) {
        return "%s (%s at %s)".formatted(row.variant(), bandwidth(row), occupancy(row));
    }
}
