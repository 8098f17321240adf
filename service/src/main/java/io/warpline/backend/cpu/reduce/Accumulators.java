package io.warpline.backend.cpu.reduce;

import io.warpline.backend.cpu.common.Chunk;
import io.warpline.primitive.Reduce;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;

/** The running state of a reduction: an array of slots, each of which reduces the elements that it is given. */
interface Accumulators {
    static Accumulators of(Reduce work, int slots) {
        return switch (work.fold()) {
            case SUM ->
                switch (work.value().dtype().kind()) {
                    case FLOAT -> new FloatSums(work, slots);
                    case BOOL, SIGNED, UNSIGNED -> new IntegerSums(slots);
                    case COMPLEX -> throw DType.unexpectedComplex();
                };
            case PRODUCT -> work.value().dtype().isFloat() ? new FloatProducts(slots) : new IntegerProducts(slots);
            case MEAN -> new FloatSums(work, slots);
            case VARIANCE, STANDARD_DEVIATION, NORM -> new Moments(work, slots);
            case MIN, MAX, ARGMIN, ARGMAX -> new Extremes(work.fold(), slots);
        };
    }

    /** The most that one slot takes when it is saved. */
    static int slotBytes(Reduce.Fold fold) {
        return switch (fold) {
            case SUM, MEAN -> FloatSums.SLOT_BYTES;
            case VARIANCE, STANDARD_DEVIATION, NORM -> Moments.SLOT_BYTES;
            case PRODUCT, MIN, MAX, ARGMIN, ARGMAX -> 2 * Long.BYTES;
        };
    }

    void clear(int count);

    /** Gives each slot one value. They are rows of {@code width}; the first has the index {@code row} in its folds. */
    void add(Chunk values, int count, long row, int width);

    /** Folds the {@code count} slots at {@code from} into the first {@code count}. */
    void merge(int from, int count);

    void save(MemorySegment to, int count);

    void restore(MemorySegment from, int at, int count);

    void finish(Chunk results, int count);
}
