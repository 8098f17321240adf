package io.warpline.tensor;

import io.warpline.problem.Problem;
import java.util.Optional;

/** A number, or nested lists of numbers, that came with no type. They take one from the operands that they meet. */
public non-sealed interface BareValues extends Operand {
    Shape shape();

    /** Whether there are values, and all were written {@code true} or {@code false}. */
    boolean isBool();

    /** Whether every value is a whole number, however it was spelled. */
    boolean isWhole();

    /** Whether every value was written with no point and no exponent, which makes it an integer as in Python. */
    boolean isSpelledAsIntegers();

    /** The text that the values were written as, if that was numbers with commas between them and no brackets. */
    Optional<String> unbracketedText();

    /** Whether an integer type, or bool, holds every value exactly. */
    boolean fits(DType type);

    /** The first value that was written as a run of digits, lies between 2^53 and 2^64, and {@code type} would round. */
    Optional<String> digitsRoundedBy(DType type);

    /** The problem with the first finite value that a float type would make infinite, on a side that does not saturate. */
    Optional<Problem> overflow(DType type, Saturation saturation);

    /**
     * The value at a flat index: rounded once to a float type, or exact in any other.
     *
     * @throws Problem if the type cannot hold it, unless it lies on a side that saturates
     */
    Scalar get(long index, DType type, Saturation saturation);

    default Scalar get(long index, DType type) {
        return get(index, type, Saturation.NONE);
    }

    /** Every value, converted as by {@link #get}. In a complex type, real values get an imaginary part of 0. */
    HostTensor toTensor(DType type, Saturation saturation, HostAllocator allocator);

    /** As {@link #toTensor}, in a form that devices keep between jobs. Only a saved program's lists have one. */
    default Optional<TensorSource> resident(DType type, Saturation saturation) {
        return Optional.empty();
    }

    default HostTensor toTensor(DType type, HostAllocator allocator) {
        return toTensor(type, Saturation.NONE, allocator);
    }
}
