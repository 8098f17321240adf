package io.warpline.op.catalogue.network;

import static io.warpline.op.OperandField.X;
import static io.warpline.op.catalogue.network.ConvolutionOps.NETWORK;
import static io.warpline.op.catalogue.network.Window.LEADING;

import io.warpline.op.AxisReduction;
import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.op.Term;
import io.warpline.primitive.Reduce;
import io.warpline.tensor.DType;
import io.warpline.tensor.Promotion;
import io.warpline.tensor.Scalar;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.List;

/** The largest or the mean of each window. Each is a reduction over a view of the windows. */
final class PoolingOps {
    private static final Option<List<Long>> WINDOW = Option.required(
            "window", OptionType.INTEGERS, "The window's extent: one number, or one for each spatial axis.");
    private static final Option<Boolean> CEIL = Option.optional(
            "ceil", OptionType.FLAG, "Keep a last window that reaches past the padding, if it begins within x.");
    private static final Option<Boolean> COUNT_PADDING = Option.optional(
            "countPadding", OptionType.FLAG, "Count the padding as zeros. By default it is left out of the mean.");

    static final List<Op> ALL = List.of(
            NETWORK.op("max_pool", "The largest element in each window of x [batch, channels, ...]")
                    .operands(X)
                    .options(WINDOW, Window.STRIDE, Window.PADDING, Window.DILATION, CEIL)
                    .withoutBool()
                    .runsOn(Reduce.class)
                    .example("{'x': [[[1, 3, 2, 0]]], 'window': 2, 'stride': 2}")
                    .lowersTo(PoolingOps::maximum),
            NETWORK.op("average_pool", "The mean of each window of x [batch, channels, ...]")
                    .operands(X)
                    .options(WINDOW, Window.STRIDE, Window.PADDING, Window.DILATION, CEIL, COUNT_PADDING)
                    .runsOn(Reduce.class)
                    .example("{'x': [[[1, 3, 2, 0]]], 'window': 2, 'stride': 2}")
                    .lowersTo(PoolingOps::average));

    private PoolingOps() {}

    private static Term maximum(OpCall call) {
        Term x = call.term(X);
        Window window = extended(call, given(call, x.shape()), x.shape());
        Term windows =
                window.slide(window.pad(call.graph(), x, Term.full(call.graph(), lowest(x.dtype()), Shape.SCALAR)));
        return within(window, windows).fold(Reduce.Fold.MAX, windows);
    }

    private static Scalar lowest(DType type) {
        if (type.isFloat()) {
            return Scalar.of(type, Double.NEGATIVE_INFINITY);
        }
        return new Scalar(type, type.isSignedInteger() ? -1L << (Byte.SIZE * type.bytes() - 1) : 0);
    }

    private static Term average(OpCall call) {
        Term x = call.term(X);
        Window given = given(call, x.shape());
        Window window = extended(call, given, x.shape());
        DType type = Promotion.fractional(x.dtype());
        Term windows = window.slide(window.pad(call.graph(), x, Term.full(call.graph(), x.dtype(), 0, Shape.SCALAR)));
        Window uncounted = call.isSet(COUNT_PADDING) ? beyond(given, window) : window;
        if (uncounted.axes().stream().allMatch(axis -> axis.before() == 0 && axis.after() == 0)) {
            return within(window, windows).mean(windows);
        }
        // The same windows, over ones where an element counts, give the share of each that the mean is of.
        DType working = Promotion.accumulator(type);
        Shape counted = x.shape().with(0, 1).with(1, 1);
        for (int axis = 0; call.isSet(COUNT_PADDING) && axis < given.rank(); axis++) {
            counted = counted.with(
                    LEADING + axis, given.axes().get(axis).padded(x.shape().extent(LEADING + axis)));
        }
        Term ones = Term.full(call.graph(), working, 1, counted);
        Term marks = window.slide(uncounted.pad(call.graph(), ones, Term.full(call.graph(), working, 0, Shape.SCALAR)));
        return within(window, windows)
                .mean(windows.cast(working))
                .dividedBy(within(window, marks).mean(marks))
                .cast(type);
    }

    private static AxisReduction within(Window window, Term windows) {
        return new AxisReduction(windows.shape(), window.innerAxes(), false);
    }

    private static Window given(OpCall call, Shape x) {
        return Window.of(call, Window.perAxis(call, WINDOW, Window.spatialRank(x), 1));
    }

    /** The window with the further padding that {@code ceil} needs. */
    private static Window extended(OpCall call, Window given, Shape x) {
        Window window = call.isSet(CEIL) ? given.roundedUp(x) : given;
        window.requireFits(x, WINDOW.name());
        return window;
    }

    /** The window with only the padding that {@link #extended} added. */
    private static Window beyond(Window given, Window extended) {
        List<Window.Axis> axes = new ArrayList<>();
        for (Window.Axis axis : extended.axes()) {
            axes.add(axis.withPadding(
                    0, axis.after() - given.axes().get(axes.size()).after()));
        }
        return new Window(axes);
    }
}
