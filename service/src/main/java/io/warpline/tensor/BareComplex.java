package io.warpline.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Optional;

/** One complex number that came with no type. Like a Python complex in NumPy, it takes its precision from what it meets. */
public record BareComplex(BareValues real, BareValues imag) implements BareValues {
    @Override
    public Shape shape() {
        return Shape.SCALAR;
    }

    @Override
    public boolean isBool() {
        return false;
    }

    @Override
    public boolean isWhole() {
        return false;
    }

    @Override
    public boolean isSpelledAsIntegers() {
        return false;
    }

    @Override
    public Optional<String> unbracketedText() {
        return Optional.empty();
    }

    @Override
    public boolean fits(DType type) {
        return false;
    }

    @Override
    public Optional<String> digitsRoundedBy(DType type) {
        return Optional.empty();
    }

    @Override
    public Optional<Problem> overflow(DType type, Saturation saturation) {
        return real.overflow(type, saturation).or(() -> imag.overflow(type, saturation));
    }

    @Override
    public Scalar get(long index, DType type, Saturation saturation) {
        throw notReal(type);
    }

    @Override
    public HostTensor toTensor(DType type, Saturation saturation, HostAllocator allocator) {
        if (!type.isComplex()) {
            throw notReal(type);
        }
        DType part = type.partType();
        HostTensor tensor = real.toTensor(type, saturation, allocator);
        part.store(tensor.data(), 1, imag.get(0, part, saturation).bits());
        return tensor;
    }

    private static Problem notReal(DType type) {
        return new Problem(Code.INVALID_DTYPE, "found a complex number where " + type + " is wanted; give a real one.");
    }
}
