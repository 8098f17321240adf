package io.warpline.op.catalogue.complex;

import static io.warpline.op.OperandField.A;
import static io.warpline.op.OperandField.B;
import static io.warpline.op.OperandField.X;
import static io.warpline.op.Term.complex;

import io.warpline.op.AxisReduction;
import io.warpline.op.Conversions;
import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.OperandField;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.op.Shapes;
import io.warpline.op.Term;
import io.warpline.op.catalogue.reduce.CumulativeOps;
import io.warpline.op.catalogue.reduce.Indexing;
import io.warpline.tensor.BareValues;
import io.warpline.tensor.DType;
import io.warpline.tensor.Promotion;
import io.warpline.tensor.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Products of many complex numbers: prod and matmul, which are composed of real primitives. */
final class ComplexProducts {
    private static final OperandField C = OperandField.optional("c");

    private ComplexProducts() {}

    /** The last of the running products along the folded axes. */
    static List<Term> prod(OpCall call, Op real) {
        Term z = call.term(X);
        Shape shape = z.shape();
        int[] folded = call.find("axis", OptionType.INTEGERS)
                .map(axes -> Shapes.axes("axis", axes, shape))
                .orElseGet(() -> Shapes.allAxes(shape));
        boolean keepdims = call.find("keepdims", OptionType.FLAG).orElse(false);
        Shape result = new AxisReduction(shape, folded, keepdims).resultShape();
        if (shape.size() == 0) {
            return List.of(Term.full(call.graph(), z.dtype(), 1, result));
        }
        int[] kept = IntStream.range(0, shape.rank())
                .filter(axis -> Arrays.stream(folded).noneMatch(it -> it == axis))
                .toArray();
        int[] order = IntStream.concat(
                        Arrays.stream(kept), Arrays.stream(folded).sorted())
                .toArray();
        long length = shape.size() / result.size();
        Term lines = z.rearrange(layout -> layout.permute(order)).reshape(Shape.of(result.size(), length));
        Term running = CumulativeOps.runningProduct(call.graph(), lines, 1);
        return List.of(Indexing.slice(running, 1, length - 1, 1, 1).reshape(result));
    }

    /** Four real products of the parts, or two if one side is real. */
    static List<Term> matmul(OpCall call, Op real) {
        call.requireBrackets(C);
        List<Term> terms = call.typed(A, B, C);
        Optional<DType> wanted = call.find("outputDtype", OptionType.DTYPE);
        DType type = Promotion.of(
                Stream.concat(terms.stream().map(Term::dtype), wanted.stream()).toList());
        Term a = planar(terms.get(0), type.partType());
        Term b = planar(terms.get(1), type.partType());
        OpCall plain = call.without(C.name(), "alpha", "beta", "outputDtype");
        BinaryOperator<Term> times = (left, right) ->
                ComplexLowering.result(real, plain.with(A, left).with(B, right));

        Term product;
        if (a.dtype().isComplex() && b.dtype().isComplex()) {
            product = complex(
                    times.apply(a.real(), b.real()).minus(times.apply(a.imag(), b.imag())),
                    times.apply(a.real(), b.imag()).plus(times.apply(a.imag(), b.real())));
        } else {
            product = a.mapParts(left -> b.mapParts(right -> times.apply(left, right)))
                    .cast(type);
        }
        Term result = scaled(product, factor(call, "alpha", type));
        if (call.has(C)) {
            Term c = terms.get(2);
            Shapes.requireBroadcastsTo(C.name(), c.shape(), result.shape());
            double beta = factor(call, "beta", type);
            result = beta == 0 ? result : result.plus(scaled(c.cast(type), beta));
        }
        return List.of(Conversions.checked(call, result, wanted.orElse(type), "outputDtype"));
    }

    /** Gives each part a dense tensor of its own, so that the products that share it do not each pack it. */
    private static Term planar(Term z, DType partType) {
        return z.mapParts(part -> z.dtype().isComplex()
                ? part.cast(partType).copy()
                : part.cast(partType).computed());
    }

    private static double factor(OpCall call, String name, DType type) {
        Option<BareValues> option = call.option(name, OptionType.NUMBER);
        return call.find(option).isPresent()
                ? call.number(option, type.partType()).asDouble()
                : 1;
    }

    private static Term scaled(Term z, double factor) {
        return factor == 1 ? z : z.mapParts(part -> part.times(factor));
    }
}
