package io.warpline.backend.cpu.fourier;

import io.warpline.backend.Bindings;
import java.util.Optional;

/**
 * A long forward transform by Bailey's four-step method. It sees the sequence as a matrix, transforms the columns,
 * multiplies by roots of unity, and transforms the rows.
 */
record FourStep(int rows, int columns) {
    /** The squarest matrix of n elements, if both its sides are short enough. */
    static Optional<FourStep> of(long n) {
        for (long side = (long) Math.sqrt((double) n); n / side <= ShortTransforms.MAX_LENGTH && side > 1; side--) {
            if (n % side == 0) {
                return Optional.of(new FourStep((int) side, (int) (n / side)));
            }
        }
        return Optional.empty();
    }

    long length() {
        return (long) rows * columns;
    }

    long heapBytes() {
        return ShortTransforms.heapBytes(columns, rows) + ShortTransforms.heapBytes(rows, columns);
    }

    /** All of the source is read before the sink gets anything, so the two may be the same memory. */
    void run(Source source, Sequence scratch, Sink sink, Bindings bindings) {
        Roots roots = new Roots(length());
        ShortTransforms.run(
                columns,
                rows,
                (column, values) -> {
                    for (int i = 0; i < rows; i++) {
                        source.read((long) i * columns + column, values, 2 * i);
                    }
                },
                (column, values) -> {
                    for (int i = 0; i < rows; i++) {
                        long k = i * column;
                        scratch.writeProduct(
                                column * rows + i, values[2 * i], values[2 * i + 1], roots.real(k), roots.imag(k));
                    }
                },
                bindings);
        ShortTransforms.run(
                rows,
                columns,
                (row, values) -> {
                    for (int j = 0; j < columns; j++) {
                        scratch.read((long) j * rows + row, values, 2 * j);
                    }
                },
                (row, values) -> {
                    for (int j = 0; j < columns; j++) {
                        sink.write((long) j * rows + row, values[2 * j], values[2 * j + 1]);
                    }
                },
                bindings);
    }
}
