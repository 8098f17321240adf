package io.warpline.onnx.operator;

import io.warpline.format.value.NumberValue;
import io.warpline.format.value.Numeral;
import io.warpline.format.value.StringValue;
import io.warpline.format.value.Value;
import io.warpline.op.Argument;
import io.warpline.op.Arguments;
import io.warpline.op.BareTyping;
import io.warpline.op.Emitter;
import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.Option;
import io.warpline.op.SearchPadding;
import io.warpline.op.Term;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.tensor.DType;
import io.warpline.tensor.Operand;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** A call of one of the catalogue's ops on terms. Its fields are checked as those of a client's step are. */
public final class OpUse {
    private final Emitter graph;
    private final Op op;
    private final Map<String, List<Operand>> operands = new LinkedHashMap<>();
    private final Map<String, Object> options = new HashMap<>();
    private final Map<Operand, Argument> terms = new HashMap<>();

    public OpUse(Emitter graph, String name, Term... leading) {
        this.graph = graph;
        this.op = Catalogue.find(name).orElseThrow(() -> new IllegalStateException("there is no op " + name));
        for (int index = 0; index < leading.length; index++) {
            with(op.operands().get(index).name(), leading[index]);
        }
    }

    public OpUse with(String operand, Term term) {
        return with(operand, List.of(term));
    }

    public OpUse with(String operand, List<Term> list) {
        if (op.operands().stream().noneMatch(field -> field.name().equals(operand))) {
            throw new IllegalStateException(op.name() + " has no operand " + operand);
        }
        List<Operand> names = new ArrayList<>();
        for (Term term : list) {
            names.add(new Operand.Named(Integer.toString(terms.size())));
            terms.put(names.getLast(), term);
        }
        operands.put(operand, names);
        return this;
    }

    public OpUse with(String option, long whole) {
        return option(option, value(whole));
    }

    public OpUse with(String option, long[] wholes) {
        return option(
                option, Value.of(Arrays.stream(wholes).mapToObj(OpUse::value).toList()));
    }

    public OpUse with(String option, int[] wholes) {
        return with(option, Arrays.stream(wholes).asLongStream().toArray());
    }

    public OpUse with(String option, double number) {
        char[] digits = Double.toString(number).toCharArray();
        Numeral numeral =
                Double.isFinite(number) ? Numeral.parse(digits, 0, digits.length, false) : Numeral.nonFinite(number);
        return option(option, new NumberValue(numeral));
    }

    public OpUse with(String option, boolean flag) {
        return option(option, new NumberValue(flag ? Numeral.TRUE : Numeral.FALSE));
    }

    public OpUse with(String option, String text) {
        return option(option, new StringValue(text));
    }

    public OpUse with(String option, DType type) {
        return with(option, type.toString());
    }

    private static Value value(long whole) {
        return new NumberValue(Numeral.of(whole));
    }

    private OpUse option(String name, Value value) {
        Option<?> option = op.options().stream()
                .filter(it -> it.name().equals(name))
                .findFirst()
                .orElseThrow(() -> new IllegalStateException(op.name() + " has no option " + name));
        options.put(name, option.read(value));
        return this;
    }

    public Term result() {
        return results().getFirst();
    }

    public List<Term> results() {
        return op.lowering()
                .apply(new OpCall(
                        op,
                        new Arguments(operands, options),
                        new BareTyping(graph, DType.FLOAT32),
                        new SearchPadding(),
                        name -> Objects.requireNonNull(terms.get(name))));
    }
}
