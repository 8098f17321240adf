package io.warpline.plan.cache;

import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Saturation;
import io.warpline.tensor.Scalar;
import io.warpline.tensor.Shape;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * A list of bare numbers that notes what lowering asks of it, such as whether all its values fit a type. The graph holds
 * for any other list of its shape that gives the same answers.
 */
final class WatchedList implements BareValues {
    record Conversion(DType type, Saturation saturation) {}

    private final BareValues list;
    /** By the question's name and arguments, since every step that reads the list asks again. */
    private final Map<List<Object>, Predicate<BareValues>> assumptions = new HashMap<>();

    private final Map<Conversion, HostTensor> conversions = new LinkedHashMap<>();

    WatchedList(BareValues list) {
        this.list = list;
    }

    /** What another list must satisfy. They hold nothing of this list but its answers. */
    List<Predicate<BareValues>> assumptions() {
        return List.copyOf(assumptions.values());
    }

    /** The tensors that were made of it. */
    Map<Conversion, HostTensor> conversions() {
        return conversions;
    }

    private <T> T ask(Function<BareValues, T> question, Object... name) {
        T answer = question.apply(list);
        assumptions.putIfAbsent(List.of(name), other -> question.apply(other).equals(answer));
        return answer;
    }

    @Override
    public Shape shape() {
        return list.shape(); // This and the next two are part of the job's form.
    }

    @Override
    public boolean isBool() {
        return list.isBool();
    }

    @Override
    public boolean isSpelledAsIntegers() {
        return list.isSpelledAsIntegers();
    }

    @Override
    public boolean isWhole() {
        return ask(BareValues::isWhole, "isWhole");
    }

    @Override
    public Optional<String> unbracketedText() {
        return ask(BareValues::unbracketedText, "unbracketedText");
    }

    @Override
    public boolean fits(DType type) {
        return ask(it -> it.fits(type), "fits", type);
    }

    @Override
    public Optional<String> digitsRoundedBy(DType type) {
        return ask(it -> it.digitsRoundedBy(type), "digitsRoundedBy", type);
    }

    @Override
    public Optional<Problem> overflow(DType type, Saturation saturation) {
        return ask(it -> it.overflow(type, saturation), "overflow", type, saturation);
    }

    @Override
    public Scalar get(long index, DType type, Saturation saturation) {
        return ask(it -> it.get(index, type, saturation), "get", index, type, saturation);
    }

    @Override
    public HostTensor toTensor(DType type, Saturation saturation, HostAllocator allocator) {
        return conversions.computeIfAbsent(
                new Conversion(type, saturation), _ -> list.toTensor(type, saturation, allocator));
    }
}
