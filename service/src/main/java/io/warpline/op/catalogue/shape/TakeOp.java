package io.warpline.op.catalogue.shape;

import static io.warpline.op.OperandField.X;

import io.warpline.op.Guards;
import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.OperandField;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.op.Shapes;
import io.warpline.op.Term;
import io.warpline.primitive.Buffer;
import io.warpline.primitive.Expr;
import io.warpline.primitive.Gather;
import io.warpline.primitive.Layout;
import io.warpline.primitive.Reduce.Fold;
import io.warpline.primitive.View;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Promotion;
import io.warpline.tensor.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** The op {@code take}, which picks slices by their indices. */
final class TakeOp {
    private static final OperandField INDICES = OperandField.required("indices");
    private static final OperandField FILL = OperandField.optional("fill");
    private static final Option<Long> AXIS =
            Option.optional("axis", OptionType.INTEGER, "The axis to pick along; by default x is flattened.");

    /** The valid indices: from {@code least} up to, but without, {@code extent}. */
    private record Range(long least, long extent, boolean signed, boolean refusesPadding) {
        static Range of(OpCall call, Term indices, long extent) {
            boolean signed = indices.dtype().isSignedInteger();
            if (!signed) {
                return new Range(0, extent, false, false);
            }
            if (call.has(FILL)) {
                return new Range(-1, extent, true, false);
            }
            boolean padded = call.mayHoldPadding(INDICES);
            return new Range(padded ? 0 : -extent, extent, true, padded);
        }

        boolean contains(long index) {
            return index >= least && index < extent;
        }

        String message(long index) {
            if (refusesPadding && index < 0) {
                return "indices holds %d and comes from a search, which gives -1 where it found no row; give fill, the value for each -1."
                        .formatted(index);
            }
            return "index %s is out of range for an axis of extent %d; %s."
                    .formatted(
                            signed ? Long.toString(index) : Long.toUnsignedString(index),
                            extent,
                            extent == 0 ? "there is nothing to take" : "use %d to %d".formatted(least, extent - 1));
        }
    }

    private TakeOp() {}

    static Op in(Op.Family family) {
        return family.op("take", "The slices of x at the indices, along an axis; with a fill, the index -1 gives that")
                .operands(X, INDICES, FILL)
                .options(AXIS)
                .runsOn(Gather.class)
                .example("{'x': [[1, 2], [3, 4], [5, 6]], 'indices': [2, 0], 'axis': 0}")
                .lowersTo(TakeOp::lower);
    }

    private static Term lower(OpCall call) {
        call.requireBrackets(FILL);
        List<Term> values = call.typed(X, FILL);
        Term given = values.getFirst();
        Term x = call.find(AXIS).isPresent()
                ? given
                : given.reshape(Shape.of(given.shape().size()));
        int axis = Shapes.axis(AXIS.name(), call.find(AXIS).orElse(0L), x.shape());
        Term indices = call.indices(INDICES).reusable();
        Term taken = gather(call, x, indices, axis);
        return call.has(FILL) ? fill(taken, indices, x.shape().rank() - axis - 1, values.getLast()) : taken;
    }

    private static Term gather(OpCall call, Term x, Term indices, int axis) {
        Shape shape = x.shape();
        Shape result = shape.axes(0, axis)
                .followedBy(indices.shape().toArray())
                .followedBy(shape.axes(axis + 1, shape.rank()).toArray());
        Range range = Range.of(call, indices, shape.extent(axis));
        boolean empty = result.size() == 0 || shape.size() == 0;
        // A constant is judged now, so that a dry run refuses it too. With nothing to copy, no gather reads the
        // indices.
        boolean checkedApart = empty || indices.formula() instanceof Expr.Constant;
        if (checkedApart) {
            Guards.require(call, INDICES, indices, Fold.MAX, range::contains, range::message);
            Guards.require(call, INDICES, indices, Fold.MIN, range::contains, range::message);
        }
        if (empty) {
            return Term.full(call.graph(), x.dtype(), 0, result);
        }
        long count = indices.shape().size();
        View positions = indices.cast(DType.INT64).reshape(Shape.of(count)).contiguous();
        View output = call.graph().allocate(x.dtype(), shape.with(axis, count));
        Optional<Gather.Check> check = checkedApart ? Optional.empty() : Optional.of(check(call, range));
        call.graph().emit(new Gather(x.view(), positions, axis, output, check));
        return Term.of(call.graph(), output.with(Layout.dense(result)));
    }

    private static Gather.Check check(OpCall call, Range range) {
        Buffer flag = call.graph()
                .flag(index -> new Problem(Code.INVALID_DATA, range.message(index)).inField(INDICES.name()));
        return new Gather.Check(range.least, flag);
    }

    /** @param sliceRank how many axes of the result follow those of the indices */
    private static Term fill(Term taken, Term indices, int sliceRank, Term fill) {
        Shapes.requireBroadcastsTo(FILL.name(), fill.shape(), taken.shape());
        DType type = Promotion.of(taken.dtype(), fill.dtype());
        if (!indices.dtype().isSignedInteger()) {
            return taken.cast(type);
        }
        long[] ones = new long[sliceRank];
        Arrays.fill(ones, 1);
        return Term.where(
                indices.reshape(indices.shape().followedBy(ones))
                        .broadcast(taken.shape())
                        .equalTo(-1),
                fill.cast(type),
                taken.cast(type));
    }
}
