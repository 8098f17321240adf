package io.warpline.backend.cpu.fourier;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT_UNALIGNED;

import java.lang.foreign.MemorySegment;

/**
 * Complex numbers in memory, with their parts interleaved.
 *
 * @param single whether the parts are float32
 * @param conjugated whether each number is conjugated as it is read or written, which makes a forward transform inverse
 */
record Sequence(MemorySegment memory, boolean single, boolean conjugated) implements Source, Sink {
    static final int DOUBLE_BYTES = 2 * Double.BYTES;

    static Sequence ofDoubles(MemorySegment memory) {
        return new Sequence(memory, false, false);
    }

    Sequence from(long index) {
        return new Sequence(memory.asSlice(index * (single ? DOUBLE_BYTES / 2 : DOUBLE_BYTES)), single, conjugated);
    }

    double real(long index) {
        return part(2 * index);
    }

    double imag(long index) {
        return conjugated ? -part(2 * index + 1) : part(2 * index + 1);
    }

    private double part(long index) {
        return single
                ? memory.getAtIndex(JAVA_FLOAT_UNALIGNED, index)
                : memory.getAtIndex(JAVA_DOUBLE_UNALIGNED, index);
    }

    @Override
    public void read(long index, double[] to, int at) {
        to[at] = real(index);
        to[at + 1] = imag(index);
    }

    @Override
    public void write(long index, double real, double imag) {
        double stored = conjugated ? 0 - imag : imag; // A subtraction leaves 0 positive.
        if (single) {
            memory.setAtIndex(JAVA_FLOAT_UNALIGNED, 2 * index, (float) real);
            memory.setAtIndex(JAVA_FLOAT_UNALIGNED, 2 * index + 1, (float) stored);
        } else {
            memory.setAtIndex(JAVA_DOUBLE_UNALIGNED, 2 * index, real);
            memory.setAtIndex(JAVA_DOUBLE_UNALIGNED, 2 * index + 1, stored);
        }
    }
}
