package io.warpline.store.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;

/** Shape arithmetic and checks for a tensor that is seen as a list of rows along its first axis. */
final class RowShapes {
    private RowShapes() {}

    static long count(TensorType type) {
        return type.shape().rank() == 0 ? 1 : type.shape().extent(0);
    }

    /** The type of one row. */
    static TensorType one(TensorType type) {
        Shape shape = type.shape();
        return shape.rank() == 0 ? type : new TensorType(type.dtype(), shape.axes(1, shape.rank()));
    }

    /** The type of {@code count} such rows. */
    static TensorType resized(TensorType type, long count) {
        return type.shape().rank() == 0
                ? type
                : new TensorType(type.dtype(), type.shape().with(0, count));
    }

    static void requireAny(TensorInfo tensor) {
        if (tensor.type().shape().rank() == 0) {
            throw new Problem(
                    Code.SHAPE_MISMATCH,
                    "the tensor %s is a scalar, which has no rows; read or write it whole."
                            .formatted(Problem.quote(tensor.key().name())));
        }
    }

    /** How many of a tensor's rows {@code given} holds. One row may come without the first axis. */
    static long countIn(TensorType given, TensorInfo tensor) {
        requireAny(tensor);
        TensorType row = one(tensor.type());
        String name = Problem.quote(tensor.key().name());
        if (given.dtype() != row.dtype()) {
            throw new Problem(
                    Code.INVALID_DTYPE,
                    "the tensor %s is %s, and these rows are %s; convert them first."
                            .formatted(name, row.dtype(), given.dtype()));
        }
        if (given.equals(row)) {
            return 1;
        }
        if (given.shape().rank() == 0 || !one(given).equals(row)) {
            throw new Problem(
                    Code.SHAPE_MISMATCH,
                    "the tensor %s is %s, and these rows are %s; every axis but the first must be the same."
                            .formatted(name, tensor.type().shape(), given.shape()));
        }
        return count(given);
    }
}
