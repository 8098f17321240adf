package io.warpline.op;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** NumPy's rules for broadcasting and for axis numbers. */
public final class Shapes {
    public static final String BROADCAST_RULE = "counted from the last axis, extents must be equal or 1.";

    private Shapes() {}

    /** The shape that both stretch to, if there is one. */
    public static Optional<Shape> common(Shape a, Shape b) {
        if (a.equals(b)) {
            return Optional.of(a);
        }
        long[] extents = new long[Math.max(a.rank(), b.rank())];
        for (int axis = -extents.length; axis < 0; axis++) {
            long left = -axis <= a.rank() ? a.extent(axis) : 1;
            long right = -axis <= b.rank() ? b.extent(axis) : 1;
            if (left != right && left != 1 && right != 1) {
                return Optional.empty();
            }
            extents[axis + extents.length] = left == 1 ? right : left;
        }
        return Optional.of(Shape.of(extents));
    }

    /** For shapes that are known to agree. */
    public static Shape broadcast(Shape a, Shape b) {
        return common(a, b).orElseThrow(() -> new IllegalArgumentException(a + " and " + b + " do not broadcast"));
    }

    /** Refuses the operand {@code field} unless it stretches to {@code target}. */
    public static void requireBroadcastsTo(String field, Shape shape, Shape target) {
        if (!common(shape, target).equals(Optional.of(target))) {
            throw mismatch(
                    field,
                    "%s is %s, which does not broadcast to the result's %s; %s"
                            .formatted(field, shape, target, BROADCAST_RULE));
        }
    }

    public static Problem mismatch(String field, String detail) {
        return new Problem(Code.SHAPE_MISMATCH, detail).inField(field);
    }

    /** An axis number from 0, given one that may count from the end. */
    public static int axis(String field, long axis, Shape shape) {
        int rank = shape.rank();
        if (axis < -rank || axis >= rank) {
            String remedy = rank == 0 ? "it has no axes" : "use %d to %d".formatted(-rank, rank - 1);
            throw Problem.invalid(
                    field, "axis %d is out of range for the shape %s; %s.".formatted(axis, shape, remedy));
        }
        return (int) (axis < 0 ? axis + rank : axis);
    }

    /** Distinct axis numbers from 0, in the order given. */
    public static int[] axes(String field, List<Long> given, Shape shape) {
        int[] axes = given.stream().mapToInt(axis -> axis(field, axis, shape)).toArray();
        if (Arrays.stream(axes).distinct().count() < axes.length) {
            throw Problem.invalid(field, field + " " + given + " names an axis twice; name each once.");
        }
        return axes;
    }

    public static int[] allAxes(Shape shape) {
        return IntStream.range(0, shape.rank()).toArray();
    }
}
