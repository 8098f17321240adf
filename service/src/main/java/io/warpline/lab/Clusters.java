package io.warpline.lab;

import static io.warpline.lab.Findings.against;
import static io.warpline.lab.Findings.fastest;
import static io.warpline.lab.Findings.where;

import io.warpline.backend.Device;
import io.warpline.primitive.Probe;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Compares a histogram in the distributed shared memory of a cluster of blocks with one in global memory. */
final class Clusters extends Experiment {
    private static final Parameter.Bounded ELEMENTS =
            new Parameter.Bounded("elements", "The values to count.", 1, 1 << 25, 1 << 27);
    private static final Parameter.Bounded BINS =
            new Parameter.Bounded("bins", "The bins of the largest histogram.", 1, 1 << 16, 1 << 17);

    private static final double FIRST_CAPABILITY = 9.0;
    private static final int THREADS = 1024;

    /** 8 is the most that every GPU with clusters can schedule. */
    private static final List<Integer> CLUSTER_SIZES = List.of(2, 4, 8);

    private static final String GLOBAL = "global memory";

    Clusters() {
        super(
                "clusters",
                "A histogram in the distributed shared memory of 2, 4 or 8 blocks, against one in global memory.",
                List.of(ELEMENTS, BINS),
                Plot.lines(BINS.name(), "bins", Row.MEDIAN_MS, "ms")
                        .by(Row.VARIANT)
                        .withLogY());
    }

    @Override
    Optional<String> whyNot(Device device) {
        String need = "it needs a GPU of compute capability 9.0 or later";
        if (!device.isGpu()) {
            return Optional.of(need);
        }
        String capability = property(device, "computeCapability");
        return Double.parseDouble(capability) >= FIRST_CAPABILITY
                ? Optional.empty()
                : Optional.of(need + ", not " + capability);
    }

    @Override
    void run(Bench bench) {
        int count = bench.get(ELEMENTS);
        int multiprocessors = Integer.parseInt(property(bench.device(), "multiprocessors"));
        int maxSharedBytes = Integer.parseInt(property(bench.device(), "sharedMemoryPerBlockOptInBytes"));
        for (int bins : sizesUpTo(bench.get(BINS), 4, 256)) {
            int[] expected = histogram(count, bins);
            measure(bench, GLOBAL, new Probe.Grid(multiprocessors, THREADS, 1, 0), expected);
            for (int cluster : CLUSTER_SIZES) {
                String variant = "clusters of " + cluster;
                int sharedBytes = Integer.BYTES * Math.ceilDiv(bins, cluster);
                if (sharedBytes <= maxSharedBytes) {
                    int blocks = Math.max(multiprocessors / cluster, 1) * cluster;
                    measure(bench, variant, new Probe.Grid(blocks, THREADS, cluster, sharedBytes), expected);
                } else {
                    bench.skip(
                            variant,
                            "%d bins need %d bytes of shared memory a block, and this GPU gives %d."
                                    .formatted(bins, sharedBytes, maxSharedBytes));
                }
            }
        }
    }

    private static void measure(Bench bench, String variant, Probe.Grid grid, int[] expected) {
        int count = bench.get(ELEMENTS);
        int bins = expected.length;
        Probe probe = new Probe(
                grid.cluster() == 1 ? "global_histogram" : "cluster_histogram",
                Map.of("CLUSTER", grid.cluster()),
                grid,
                List.of(Words.input(count)),
                Words.output(bins),
                List.of(new Probe.Argument("count", count), new Probe.Argument("bins", bins)));
        bench.measure(Trial.of(variant, probe, bin -> expected[bin]).after(Words.fill(probe.output(), 0)))
                .with(BINS.name(), bins)
                .withRate("billionValuesPerSecond", count / 1e9);
    }

    private static int[] histogram(int count, int bins) {
        int[] counts = new int[bins];
        for (int i = 0; i < count; i++) {
            counts[(int) ((Integer.toUnsignedLong(Words.scrambled(i)) * bins) >>> Integer.SIZE)]++;
        }
        return counts;
    }

    private static String property(Device device, String name) {
        return Objects.requireNonNull(device.properties().get(name), name).toString();
    }

    @Override
    String finding(List<Row> rows) {
        return Stream.of(rows.getFirst(), rows.getLast())
                .map(row -> row.text(BINS.name()))
                .distinct()
                .map(bins ->
                        compare(bins, where(rows, row -> row.text(BINS.name()).equals(bins))))
                .collect(Collectors.joining(" "));
    }

    private static String compare(String bins, List<Row> rows) {
        Row best = fastest(where(rows, row -> !row.variant().equals(GLOBAL)));
        return "With %s bins, distributed shared memory does best in %s, and is %s global memory."
                .formatted(bins, best.variant(), against(best, rows.getFirst()));
    }
}
