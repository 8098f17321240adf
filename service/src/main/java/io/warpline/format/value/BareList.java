package io.warpline.format.value;

import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Saturation;
import io.warpline.tensor.Scalar;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A tensor that was written as nested lists or as a text table, with no dtype. Its values lie on the {@link Tape} and are read in order, so
 * {@link #get} suits only short lists.
 */
public final class BareList implements BareValues {
    /** What is known of the values as a whole. The first three hold for every value, and the last for at least one. */
    static final class Traits {
        private boolean isBool = true;
        private boolean isWhole = true;
        private boolean isSpelledAsIntegers = true;
        private boolean hasLongDigits;

        void add(Numeral numeral) {
            isBool &= numeral.isBool();
            isWhole &= numeral.isWhole();
            isSpelledAsIntegers &= numeral.isSpelledAsInteger();
            hasLongDigits |= numeral.isLongDigits();
        }

        void addAll(Traits other) {
            isBool &= other.isBool;
            isWhole &= other.isWhole;
            isSpelledAsIntegers &= other.isSpelledAsIntegers;
            hasLongDigits |= other.hasLongDigits;
        }
    }

    private record Range(DType type, Saturation saturation) {}

    private final Tape tape;
    private final long start;
    private final Shape shape;
    private final Traits traits;
    private final @Nullable String unbracketedText;

    // Each answer takes a pass over the values, and every step that reads them may ask again. The calls of a
    // saved program share its lists, so these are guarded by this object's lock.
    private final Map<DType, Boolean> fitting = new EnumMap<>(DType.class);
    private final Map<DType, Optional<String>> rounded = new EnumMap<>(DType.class);
    private final Map<Range, Optional<Problem>> overflows = new HashMap<>();

    BareList(Tape tape, long start, Shape shape, Traits traits, @Nullable String unbracketedText) {
        this.tape = tape;
        this.start = start;
        this.shape = shape;
        this.traits = traits;
        this.unbracketedText = unbracketedText;
    }

    /** The same values, marked as having been written as this text with no brackets. */
    BareList writtenAs(String text) {
        return new BareList(tape, start, shape, traits, text);
    }

    @Override
    public Shape shape() {
        return shape;
    }

    @Override
    public boolean isBool() {
        return traits.isBool && shape.size() > 0;
    }

    @Override
    public boolean isWhole() {
        return traits.isWhole;
    }

    @Override
    public boolean isSpelledAsIntegers() {
        return traits.isSpelledAsIntegers;
    }

    @Override
    public Optional<String> unbracketedText() {
        return Optional.ofNullable(unbracketedText);
    }

    @Override
    public synchronized Optional<Problem> overflow(DType type, Saturation saturation) {
        if (type.isComplex()) {
            return overflow(type.partType(), saturation);
        }
        if (type == DType.FLOAT64) {
            return Optional.empty();
        }
        return overflows.computeIfAbsent(
                new Range(type, saturation),
                _ -> first(numeral -> numeral.overflows(type, saturation)).map(numeral -> numeral.overflowOf(type)));
    }

    @Override
    public synchronized boolean fits(DType type) {
        return traits.isWhole
                && fitting.computeIfAbsent(
                        type, _ -> first(numeral -> !numeral.fits(type)).isEmpty());
    }

    @Override
    public synchronized Optional<String> digitsRoundedBy(DType type) {
        if (!traits.hasLongDigits || !type.isFloat()) {
            return Optional.empty();
        }
        return rounded.computeIfAbsent(
                type,
                _ -> first(numeral -> numeral.isLongDigits() && numeral.isRoundedBy(type))
                        .map(Numeral::toString));
    }

    @Override
    public Scalar get(long index, DType type, Saturation saturation) {
        Objects.checkIndex(index, shape.size());
        Tape.Cursor cursor = cursor();
        for (long i = 0; i < index; i++) {
            cursor.nextNumeral();
        }
        return new Scalar(type, cursor.nextNumeral().bitsAs(type, saturation));
    }

    @Override
    public HostTensor toTensor(DType type, Saturation saturation, HostAllocator allocator) {
        HostTensor tensor = HostTensor.allocate(new TensorType(type, shape), allocator);
        MemorySegment data = tensor.data();
        Tape.Cursor cursor = cursor();
        for (long i = 0; i < shape.size(); i++) {
            type.storeReal(data, i, cursor.nextNumeral().bitsAs(type.partType(), saturation));
        }
        return tensor;
    }

    /** A list that the type might not hold has none, so that it is refused while its step is planned. */
    @Override
    public Optional<TensorSource> resident(DType type, Saturation saturation) {
        return tape.residentLists()
                .filter(_ -> type.isFloat() ? overflow(type, saturation).isEmpty() : fits(type))
                .map(lists -> lists.source(this, start, type, saturation));
    }

    private Optional<Numeral> first(Predicate<Numeral> wanted) {
        Tape.Cursor cursor = cursor();
        for (long i = 0; i < shape.size(); i++) {
            Numeral numeral = cursor.nextNumeral();
            if (wanted.test(numeral)) {
                return Optional.of(numeral);
            }
        }
        return Optional.empty();
    }

    public Tape.Cursor cursor() {
        return tape.readFrom(start);
    }
}
