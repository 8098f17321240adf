package io.warpline.lab;

import static io.warpline.lab.Findings.against;
import static io.warpline.lab.Findings.bandwidth;

import io.warpline.primitive.Probe;
import java.util.List;
import java.util.Map;

/** The same number of words, read further and further apart. */
final class Coalescing implements Experiment {
    private static final Parameter.Whole ELEMENTS = new Parameter.Whole(
            "elements", "The 32-bit words to read; the widest stride spans 32 times as many.", 1, 1 << 24, 1 << 25);
    private static final int LOADS = 4;
    private static final int SECTOR_BYTES = 32;

    private static final String STRIDE = "stride";
    private static final String SECTORS = "sectorsPerWarp";

    @Override
    public String name() {
        return "coalescing";
    }

    @Override
    public String summary() {
        return "What it costs when neighbouring threads read words that are not neighbours.";
    }

    @Override
    public List<Parameter<?>> parameters() {
        return List.of(ELEMENTS);
    }

    @Override
    public Plot plot() {
        return Plot.lines(STRIDE, "stride, in elements", Row.GB_PER_SECOND, "useful GB/s");
    }

    @Override
    public void run(Bench bench) {
        int count = bench.get(ELEMENTS);
        for (int stride : Sizes.upTo(Words.WARP, 2, 1)) {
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
    public String finding(List<Row> rows) {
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
