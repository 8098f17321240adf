package io.warpline.lab;

import static io.warpline.lab.Findings.against;
import static io.warpline.lab.Findings.bandwidth;

import io.warpline.primitive.Probe;
import java.util.List;
import java.util.Map;

/** Shows the cost of uncoalesced loads, by reading the same number of words at ever wider strides. */
final class Coalescing extends Experiment {
    private static final Parameter.Bounded ELEMENTS = new Parameter.Bounded(
            "elements", "The 32-bit words to read; the widest stride spans 32 times as many.", 1, 1 << 24, 1 << 25);
    private static final int LOADS = 4;
    private static final int SECTOR_BYTES = 32;

    private static final String STRIDE = "stride";
    private static final String SECTORS = "sectorsPerWarp";

    Coalescing() {
        super(
                "coalescing",
                "What it costs when neighbouring threads read words that are not neighbours.",
                List.of(ELEMENTS),
                Plot.lines(STRIDE, "stride, in elements", Row.GB_PER_SECOND, "useful GB/s"));
    }

    @Override
    void run(Bench bench) {
        int count = bench.get(ELEMENTS);
        for (int stride : sizesUpTo(Words.WARP, 2, 1)) {
            Probe probe = new Probe(
                    "strided_read",
                    Map.of("LOADS", LOADS),
                    Probe.Grid.covering(count, Words.THREADS, LOADS),
                    List.of(Words.input(count * stride)),
                    Words.output(count),
                    List.of(new Probe.Argument("count", count), new Probe.Argument("stride", stride)));
            bench.measure(Trial.of("stride " + stride, probe, i -> Words.scrambled(i * stride)))
                    .with(STRIDE, stride)
                    .with(SECTORS, Math.min(Words.WARP, Words.WARP * stride * Integer.BYTES / SECTOR_BYTES))
                    .withBandwidth(2L * Integer.BYTES * count);
        }
    }

    @Override
    String finding(List<Row> rows) {
        Row dense = rows.getFirst();
        Row widest = rows.getLast();
        return ("At stride 1 a warp's load touches %s sectors of 32 bytes, and the kernel moves %s. Stride 2 is %s that. At %s a"
                        + " load touches %s sectors, and the kernel is %s at stride 1: %s of useful data.")
                .formatted(
                        dense.text(SECTORS),
                        bandwidth(dense),
                        against(rows.get(1), dense),
                        widest.variant(),
                        widest.text(SECTORS),
                        against(widest, dense),
                        bandwidth(widest));
    }
}
