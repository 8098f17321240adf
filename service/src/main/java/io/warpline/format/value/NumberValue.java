package io.warpline.format.value;

import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import io.warpline.tensor.Saturation;
import io.warpline.tensor.Scalar;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.Objects;
import java.util.Optional;

/** One number, or one of {@code true} and {@code false}. */
public record NumberValue(Numeral numeral) implements Value, BareValues {
    @Override
    public String description() {
        return (isBool() ? "" : "the number ") + numeral;
    }

    @Override
    public Operand operand() {
        return this;
    }

    @Override
    public Shape shape() {
        return Shape.SCALAR;
    }

    @Override
    public boolean isBool() {
        return numeral.isBool();
    }

    @Override
    public boolean isWhole() {
        return numeral.isWhole();
    }

    @Override
    public boolean isSpelledAsIntegers() {
        return numeral.isSpelledAsInteger();
    }

    @Override
    public Optional<String> unbracketedText() {
        return Optional.empty();
    }

    @Override
    public Optional<Problem> overflow(DType type, Saturation saturation) {
        DType part = type.partType();
        return numeral.overflows(part, saturation) ? Optional.of(numeral.overflowOf(part)) : Optional.empty();
    }

    @Override
    public boolean fits(DType type) {
        return numeral.fits(type);
    }

    @Override
    public Optional<String> digitsRoundedBy(DType type) {
        return type.isFloat() && numeral.isLongDigits() && numeral.isRoundedBy(type)
                ? Optional.of(numeral.toString())
                : Optional.empty();
    }

    @Override
    public Scalar get(long index, DType type, Saturation saturation) {
        Objects.checkIndex(index, 1);
        return new Scalar(type, numeral.bitsAs(type, saturation));
    }

    @Override
    public HostTensor toTensor(DType type, Saturation saturation, HostAllocator allocator) {
        long bits = numeral.bitsAs(type.partType(), saturation);
        HostTensor tensor = HostTensor.allocate(new TensorType(type, Shape.SCALAR), allocator);
        type.storeReal(tensor.data(), 0, bits);
        return tensor;
    }
}
