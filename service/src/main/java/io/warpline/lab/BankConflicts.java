package io.warpline.lab;

import static io.warpline.lab.Findings.against;
import static io.warpline.lab.Findings.bandwidth;

import io.warpline.primitive.Probe;
import java.util.List;
import java.util.Map;

/** Shows the cost of bank conflicts, by a transpose through a tile of shared memory with and without padding. */
final class BankConflicts extends Experiment {
    private static final Parameter.Bounded N = new Parameter.Bounded("n", "The side of the matrix.", 1, 4096, 8192);

    BankConflicts() {
        super(
                "bank-conflicts",
                "A transpose through shared memory, with and without a word of padding in each row of the tile.",
                List.of(N),
                Plot.bars(Row.GB_PER_SECOND, "GB/s"));
    }

    @Override
    void run(Bench bench) {
        int n = bench.get(N);
        int tiles = Math.ceilDiv(n, Words.WARP);
        for (int padding : List.of(0, 1)) {
            Probe probe = new Probe(
                    "tile_transpose",
                    Map.of("PADDING", padding),
                    new Probe.Grid(tiles * tiles, Words.THREADS, 1, 0),
                    List.of(Words.input(n * n)),
                    Words.output(n * n),
                    List.of(new Probe.Argument("n", n)));
            bench.measure(Trial.of(
                            padding == 0 ? "unpadded" : "padded", probe, i -> Words.scrambled(i % n * n + i / n)))
                    .withBandwidth(2L * Integer.BYTES * n * n);
        }
    }

    @Override
    String finding(List<Row> rows) {
        Row plain = rows.getFirst();
        Row padded = rows.getLast();
        return ("The padded transpose, whose tile has each column in 32 banks, is %s the unpadded one, which has it in one:"
                        + " %s against %s. The padding takes %s more bytes of shared memory a block.")
                .formatted(
                        against(padded, plain),
                        bandwidth(padded),
                        bandwidth(plain),
                        Math.round(padded.number("sharedBytes") - plain.number("sharedBytes")));
    }
}
