package io.warpline.lab;

import io.warpline.backend.Device;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** A question about kernels, the variants that answer it, and how to read their rows. It holds no state. */
abstract class Experiment {
    final String name;
    final String summary;
    final List<Parameter<?>> parameters;
    final Plot plot;

    /** @param own its parameters, other than {@link Lab#REPEATS}, which every experiment takes */
    Experiment(String name, String summary, List<Parameter<?>> own, Plot plot) {
        this.name = name;
        this.summary = summary;
        this.parameters = Stream.concat(own.stream(), Stream.of(Lab.REPEATS)).toList();
        this.plot = plot;
    }

    /** A clause that says why a device can run none of the variants. */
    Optional<String> whyNot(Device device) {
        return device.isGpu() ? Optional.empty() : Optional.of("it needs a GPU");
    }

    abstract void run(Bench bench);

    /** What the rows show. There is at least one, and all were verified. */
    abstract String finding(List<Row> rows);

    /** In rising order: {@code largest}, and that divided by {@code factor} again and again, down to {@code least}. */
    static List<Integer> sizesUpTo(int largest, int factor, int least) {
        return Stream.iterate(largest, size -> size == largest || size >= least, size -> size / factor)
                .toList()
                .reversed();
    }
}
