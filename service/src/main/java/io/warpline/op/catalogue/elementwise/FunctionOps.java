package io.warpline.op.catalogue.elementwise;

import static io.warpline.op.OperandField.X;
import static io.warpline.op.catalogue.elementwise.ArithmeticOps.VECTOR;

import io.warpline.op.Conversions;
import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.op.Term;
import io.warpline.primitive.Operator;
import io.warpline.tensor.DType;
import io.warpline.tensor.Promotion;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Functions of each element of one operand. */
final class FunctionOps {
    private static final Option<DType> DTYPE = Option.required("dtype", OptionType.DTYPE, "The type to convert to.");

    static final List<Op> ALL = List.of(
            unary("negative", "-x").withoutBool().lowersTo(each(x -> x.apply(Operator.NEGATE))),
            unary("abs", "The magnitude of x").lowersTo(each(x -> x.dtype() == DType.BOOL ? x : x.abs())),
            real("sqrt", "The square root of x", Operator.SQRT),
            real("exp", "e to the power x", Operator.EXP),
            real("log", "The natural logarithm of x", Operator.LOG),
            real("tanh", "The hyperbolic tangent of x", Operator.TANH),
            real("sin", "The sine of x, in radians", Operator.SIN),
            real("cos", "The cosine of x, in radians", Operator.COS),
            unary("floor", "x, rounded down").lowersTo(each(x -> whole(x, Operator.FLOOR))),
            unary("round", "x, rounded to the nearest whole number, ties to even")
                    .lowersTo(each(x -> x.dtype() == DType.BOOL ? x.cast(DType.FLOAT16) : whole(x, Operator.ROUND))),
            unary("isnan", "Whether x is NaN")
                    .example("{'x': [1, 'NaN', 'Infinity']}")
                    .lowersTo(each(x -> x.dtype().isFloat()
                            ? x.apply(Operator.IS_NAN)
                            : x.filled(0).cast(DType.BOOL))),
            unary("astype", "x in another type; floats are truncated to integers, and integers wrap")
                    .options(DTYPE)
                    .example("{'x': [0.5, 1.5, 4], 'dtype': 'int32'}")
                    .lowersTo(call -> Conversions.checked(call, operand(call), call.get(DTYPE), X.name())));

    private FunctionOps() {}

    private static Op.Builder unary(String name, String summary) {
        return VECTOR.op(name, summary).operands(X).example("{'x': [0.5, 1.5, 4]}");
    }

    private static Function<OpCall, Term> each(UnaryOperator<Term> formula) {
        return call -> formula.apply(operand(call));
    }

    private static Term operand(OpCall call) {
        call.bare(X).ifPresent(values -> OpCall.refuseDecimalComma(X.name(), values));
        return call.term(X);
    }

    private static Op real(String name, String summary, Operator operator) {
        return unary(name, summary)
                .lowersTo(each(x -> x.cast(Promotion.floatThatHolds(x.dtype())).apply(operator)));
    }

    private static Term whole(Term x, Operator rounding) {
        return switch (x.dtype().kind()) {
            case FLOAT -> x.apply(rounding);
            case COMPLEX -> x.mapParts(part -> part.apply(rounding));
            case BOOL, SIGNED, UNSIGNED -> x;
        };
    }
}
