package io.warpline.backend.cpu.fourier;

import io.warpline.backend.Bindings;
import io.warpline.backend.cpu.common.Cores;
import org.jtransforms.fft.DoubleFFT_1D;
import org.visnow.jlargearrays.ConcurrencyUtils;

/** Runs many forward transforms of one short length in JTransforms, in float64, and shares them between the cores. */
final class ShortTransforms {
    /** JTransforms works on the heap and cannot be interrupted, so it is given no longer sequence than this. */
    static final int MAX_LENGTH = 1 << 16;

    /** The sequence, JTransforms' tables and its scratch. The most is for Bluestein's method, which pads to 4 n. */
    private static final int HEAP_BYTES_PER_ELEMENT = 256;

    static {
        ConcurrencyUtils.setNumberOfThreads(1); // Otherwise it starts a pool of its own.
    }

    /** Moves one sequence, by its number, to or from an array of interleaved real and imaginary parts. */
    interface Transfer {
        void move(long sequence, double[] values);
    }

    private ShortTransforms() {}

    /** The most heap that {@link #run} holds at a time. */
    static long heapBytes(long count, int length) {
        return (long) Cores.workers(count, length) * length * HEAP_BYTES_PER_ELEMENT;
    }

    static void run(long count, int length, Transfer load, Transfer store, Bindings bindings) {
        Cores.share(count, length, bindings, _ -> {
            DoubleFFT_1D plan = new DoubleFFT_1D(length);
            double[] values = new double[2 * length];
            return sequence -> {
                load.move(sequence, values);
                plan.complexForward(values);
                store.move(sequence, values);
            };
        });
    }
}
