package io.warpline.op.catalogue.reduce;

import static io.warpline.op.OperandField.A;
import static io.warpline.op.OperandField.B;
import static io.warpline.op.OperandField.X;

import io.warpline.op.AxisReduction;
import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.op.Shapes;
import io.warpline.op.Term;
import io.warpline.op.catalogue.elementwise.ArithmeticOps;
import io.warpline.primitive.Reduce;
import io.warpline.primitive.Reduce.Fold;
import io.warpline.problem.Problem;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.Promotion;
import io.warpline.tensor.Shape;
import java.util.List;
import java.util.function.Function;

/** Reductions over axes, such as max and norm. */
final class ReductionOps {
    static final Op.Family REDUCTION = new Op.Family("reduction", Reduce.class);

    private static final Option<List<Long>> AXIS =
            Option.optional("axis", OptionType.INTEGERS, "The axis or axes to fold; all of them by default.");
    static final Option<Boolean> KEEPDIMS =
            Option.optional("keepdims", OptionType.FLAG, "Keep each folded axis, with extent 1.");
    private static final Option<BareValues> CORRECTION = Option.optional(
            "correction", OptionType.NUMBER, "Taken from the count before dividing: 0 by default, 1 for a sample.");
    static final Option<BareValues> ORD = Option.optional(
            "ord", OptionType.NUMBER, "The order of the vector norm: 2 by default; \"Infinity\" for the largest.");

    static final List<Op> ALL = List.of(
            reduction("sum", "The sum; integers and bools add up in 64 bits")
                    .lowersTo(folding((_, over, x) -> over.sum(x).cast(Promotion.sum(x.dtype())))),
            reduction("prod", "The product; integers and bools multiply in 64 bits")
                    .lowersTo(folding((_, over, x) -> product(over, x))),
            reduction("mean", "The arithmetic mean").lowersTo(folding((_, over, x) -> over.mean(x))),
            extreme("min", "The smallest element", Fold.MIN),
            extreme("max", "The largest element", Fold.MAX),
            extreme("argmin", "The index of the first smallest element, or of the first NaN", Fold.ARGMIN),
            extreme("argmax", "The index of the first largest element, or of the first NaN", Fold.ARGMAX),
            spread("var", "The variance", Fold.VARIANCE),
            spread("std", "The standard deviation", Fold.STANDARD_DEVIATION),
            reduction("any", "Whether any element is other than 0")
                    .lowersTo(folding((_, over, x) -> over.fold(Fold.MAX, x.cast(DType.BOOL)))),
            reduction("all", "Whether no element is 0").lowersTo(folding(ReductionOps::all)),
            reduction("norm", "The vector norm")
                    .options(AXIS, KEEPDIMS, ORD)
                    .lowersTo(folding((call, over, x) -> over.norm(x, ord(call), Promotion.fractional(x.dtype())))),
            REDUCTION
                    .op("dot", "The sum of a * b along the last axis; the other axes broadcast")
                    .operands(A, B)
                    .example("{'a': [1, 2, 3], 'b': [4, 5, 6]}")
                    .lowersTo(ReductionOps::dot));

    private ReductionOps() {}

    private interface Formula {
        Term of(OpCall call, AxisReduction over, Term x);
    }

    private static Op.Builder reduction(String name, String summary) {
        return REDUCTION
                .op(name, summary)
                .operands(X)
                .options(AXIS, KEEPDIMS)
                .example("{'x': [[1, 5, 3], [4, 0, 6]], 'axis': 1}");
    }

    private static Op extreme(String name, String summary, Fold fold) {
        return reduction(name, summary).lowersTo(folding((_, over, x) -> over.extreme(fold, x)));
    }

    private static Op spread(String name, String summary, Fold fold) {
        return reduction(name, summary)
                .options(AXIS, KEEPDIMS, CORRECTION)
                .lowersTo(folding((call, over, x) -> over.statistic(fold, x, number(call, CORRECTION, 0))));
    }

    private static Function<OpCall, Term> folding(Formula formula) {
        return call -> {
            Term x = call.term(X);
            int[] axes = call.find(AXIS)
                    .map(given -> Shapes.axes(AXIS.name(), given, x.shape()))
                    .orElseGet(() -> Shapes.allAxes(x.shape()));
            return formula.of(call, new AxisReduction(x.shape(), axes, call.isSet(KEEPDIMS)), x);
        };
    }

    static double ord(OpCall call) {
        return number(call, ORD, 2);
    }

    private static double number(OpCall call, Option<BareValues> option, double byDefault) {
        double value =
                call.find(option).map(it -> it.get(0, DType.FLOAT64).asDouble()).orElse(byDefault);
        if (Double.isNaN(value)) {
            throw Problem.invalid(option.name(), option.name() + " is NaN; give a number.");
        }
        return value;
    }

    private static Term product(AxisReduction over, Term x) {
        Term product = over.fold(Fold.PRODUCT, x.cast(Promotion.accumulator(x.dtype())))
                .cast(Promotion.sum(x.dtype()));
        return over.length() == 0 ? product.filled(1) : product;
    }

    private static Term all(OpCall call, AxisReduction over, Term x) {
        Term least = over.fold(Fold.MIN, x.cast(DType.BOOL));
        return over.length() == 0 ? least.filled(1) : least;
    }

    private static Term dot(OpCall call) {
        List<Term> terms = call.promoted(A, B);
        Shape a = terms.get(0).shape();
        Shape b = terms.get(1).shape();
        if (a.rank() == 0 || b.rank() == 0 || a.extent(-1) != b.extent(-1)) {
            throw Shapes.mismatch(
                    a.rank() == 0 ? "a" : "b",
                    "a is %s and b is %s; give both a last axis of the same length.".formatted(a, b));
        }
        call.requireBroadcast();
        DType type = terms.get(0).dtype();
        DType wide = type.isHalf() ? DType.FLOAT32 : type;
        Term products =
                ArithmeticOps.multiply(terms.get(0).cast(wide), terms.get(1).cast(wide));
        Shape shape = products.shape();
        return new AxisReduction(shape, new int[] {shape.rank() - 1}, false)
                .sum(products)
                .cast(type);
    }
}
