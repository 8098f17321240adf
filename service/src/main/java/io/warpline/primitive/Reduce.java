package io.warpline.primitive;

import io.warpline.tensor.Shape;
import java.util.List;

/**
 * Folds {@code value}, of the given shape, over every axis after the first {@code keptRank}. The output is dense, with
 * the shape of the kept axes. The order of the axes says nothing of their order in memory: a sum down the columns of a
 * matrix arrives with its layouts transposed.
 */
public record Reduce(Fold fold, Expr value, Shape shape, int keptRank, View output) implements Primitive {
    public enum Fold {
        /** Of int64, uint64, float32 or float64, to the same type. It never stalls, and repeats bit for bit. */
        SUM,
        /** Of any type, to the same type; NaN if any element is. */
        MIN,
        MAX,
        /** The int64 index, in C order over the folded axes, of the first NaN or else the first extreme. */
        ARGMIN,
        ARGMAX
    }

    /** How many elements are folded into each output. */
    public long length() {
        return shape.axes(keptRank, shape.rank()).size();
    }

    @Override
    public double work() {
        return (double) shape.size();
    }

    @Override
    public double formulaWork() {
        return work() * value.work();
    }

    @Override
    public List<View> inputs() {
        return value.views();
    }
}
