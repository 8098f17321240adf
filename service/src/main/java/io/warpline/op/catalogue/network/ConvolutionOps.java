package io.warpline.op.catalogue.network;

import static io.warpline.op.OperandField.X;
import static io.warpline.op.catalogue.network.Window.LEADING;

import io.warpline.op.AxisReduction;
import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.OperandField;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.op.Shapes;
import io.warpline.op.Term;
import io.warpline.op.catalogue.linalg.MatmulOp;
import io.warpline.primitive.Layout;
import io.warpline.primitive.Matmul;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** Convolution as networks define it, with no flip of the filter, and its transpose. Both become a matrix product. */
final class ConvolutionOps {
    static final Op.Family NETWORK = new Op.Family("network layer", Matmul.class);

    private static final OperandField W = OperandField.required("w");
    private static final OperandField BIAS = OperandField.optional("bias");
    private static final Option<Long> GROUPS = Option.optional(
            "groups",
            OptionType.INTEGER,
            "Parts the channels into so many groups, each with filters of its own; 1 by default.");
    private static final Option<List<Long>> OUTPUT_PADDING = Option.optional(
            "outputPadding",
            OptionType.INTEGERS,
            "Lengthens the result at the end of each spatial axis; 0 by default.");

    static final List<Op> ALL = List.of(
            NETWORK.op(
                            "conv",
                            "x [batch, channels, ...] correlated with the filters w [filters, channels / groups, ...],"
                                    + " plus bias")
                    .operands(X, W, BIAS)
                    .options(Window.STRIDE, Window.PADDING, Window.DILATION, GROUPS, MatmulOp.PRECISION)
                    .withoutBool()
                    .example("{'x': [[[1, 2, 3, 4]]], 'w': [[[1, 0, -1]], [[1, 1, 1]]]}")
                    .lowersTo(ConvolutionOps::convolve),
            NETWORK.op(
                            "conv_transpose",
                            "The transpose of conv, for w [channels, filters / groups, ...]; padding shortens the"
                                    + " result")
                    .operands(X, W, BIAS)
                    .options(Window.STRIDE, Window.PADDING, OUTPUT_PADDING, Window.DILATION, GROUPS, MatmulOp.PRECISION)
                    .withoutBool()
                    .example("{'x': [[[1, 2, 3]]], 'w': [[[1, 1], [1, -1]]], 'stride': 2}")
                    .lowersTo(ConvolutionOps::convolveTransposed));

    private ConvolutionOps() {}

    private static Term convolve(OpCall call) {
        List<Term> terms = call.promoted(X, W, BIAS);
        Term x = terms.get(0);
        Term w = terms.get(1);
        Window window = window(call, x.shape(), w.shape());
        long groups = groups(call, x.shape(), w.shape());
        requireChannels(x.shape(), w.shape(), x.shape().extent(1) / groups, 1);
        window.requireFits(x.shape(), W.name());
        Term windows = window.slide(window.pad(call.graph(), x, zero(call, x)));
        return finish(call, terms, correlate(call, windows, w, groups));
    }

    /** Spreads x by the stride, and correlates that with the flipped filters. */
    private static Term convolveTransposed(OpCall call) {
        List<Term> terms = call.promoted(X, W, BIAS);
        Term x = terms.get(0);
        Term w = terms.get(1);
        Window given = window(call, x.shape(), w.shape());
        long groups = groups(call, x.shape(), w.shape());
        requireChannels(x.shape(), w.shape(), x.shape().extent(1), 0);
        List<Long> extra = Window.perAxis(call, OUTPUT_PADDING, given.rank(), 0);
        List<Window.Axis> axes = new ArrayList<>();
        for (int i = 0; i < given.rank(); i++) {
            Window.Axis axis = given.axes().get(i);
            axes.add(new Window.Axis(axis.size(), 1, axis.dilation(), axis.span() - 1, axis.span() - 1 + extra.get(i)));
        }
        Window full = new Window(axes);
        List<Long> strides = given.axes().stream().map(Window.Axis::stride).toList();
        Term spread = full.pad(call.graph(), x, zero(call, x), strides);
        Term windows = full.slide(spread.rearrange(layout -> cropped(layout, given)));
        return finish(call, terms, correlate(call, windows, transposed(w, groups), groups));
    }

    private static Layout cropped(Layout spread, Window window) {
        Layout cropped = spread;
        for (int i = 0; i < window.rank(); i++) {
            Window.Axis axis = window.axes().get(i);
            long kept = spread.shape().extent(LEADING + i) - axis.before() - axis.after();
            if (kept < axis.span()) {
                throw Shapes.mismatch(
                        Window.PADDING.name(),
                        "the padding leaves nothing of the result along axis %d; use less.".formatted(LEADING + i));
            }
            cropped = cropped.slice(LEADING + i, axis.before(), kept, 1);
        }
        return cropped;
    }

    /** Filters [channels, filters / groups, ...] as [filters, channels / groups, ...], flipped along the spatial axes. */
    private static Term transposed(Term w, long groups) {
        long channels = w.shape().extent(0) / groups;
        long filters = w.shape().extent(1);
        long taps = w.shape().axes(LEADING, w.shape().rank()).size();
        return w.reshape(Shape.of(groups, channels, filters, taps))
                .rearrange(layout -> layout.permute(0, 2, 1, 3).slice(3, taps - 1, taps, -1))
                .reshape(w.shape().with(0, groups * filters).with(1, channels));
    }

    /** The windows [batch, channels, window..., positions...] times the filters, in the type that sums are kept in. */
    private static Term correlate(OpCall call, Term windows, Term w, long groups) {
        int windowEnd = w.shape().rank();
        Shape positions = windows.shape().axes(windowEnd, windows.shape().rank());
        long batch = windows.shape().extent(0);
        long filters = w.shape().extent(0);
        Shape result = Shape.of(batch, filters).followedBy(positions.toArray());
        DType sums = w.dtype().isHalf() ? DType.FLOAT32 : w.dtype();
        if (groups > 1 && filters == groups && w.shape().extent(1) == 1) {
            return depthwise(windows.cast(sums), w, positions.rank());
        }
        long k = w.shape().axes(1, windowEnd).size();
        return MatmulOp.product(
                        call.graph(),
                        w.reshape(Shape.of(groups, filters / groups, k)),
                        windows.reshape(Shape.of(batch, groups, k, positions.size())),
                        sums,
                        call.find(MatmulOp.PRECISION).orElse(Matmul.Precision.DEFAULT))
                .reshape(result);
    }

    /** With one filter for each channel a product would have one row, so this sums over the windows where they lie. */
    private static Term depthwise(Term windows, Term w, int rank) {
        Shape taps = Shape.of(w.shape().extent(0))
                .followedBy(w.shape().axes(LEADING, LEADING + rank).toArray());
        Term weights = w.reshape(taps.followedBy(ones(rank))).cast(windows.dtype());
        int[] inner = IntStream.range(LEADING, LEADING + rank).toArray();
        return new AxisReduction(windows.shape(), inner, false)
                .sum(windows.times(weights))
                .cast(windows.dtype());
    }

    /** Adds the bias, and rounds to the operands' type. */
    private static Term finish(OpCall call, List<Term> terms, Term sums) {
        DType type = terms.getFirst().dtype();
        if (!call.has(BIAS)) {
            return sums.cast(type);
        }
        Term bias = terms.getLast();
        Shape filters = sums.shape().axes(1, LEADING);
        if (!bias.shape().equals(filters)) {
            throw Shapes.mismatch(
                    BIAS.name(),
                    "bias is %s; give it the shape %s, a number for each filter.".formatted(bias.shape(), filters));
        }
        Term spread = bias.reshape(filters.followedBy(ones(sums.shape().rank() - LEADING)));
        return sums.plus(spread.cast(sums.dtype())).cast(type);
    }

    private static Window window(OpCall call, Shape x, Shape w) {
        Window.spatialRank(x);
        Shape taps = w.rank() == x.rank() ? w.axes(LEADING, w.rank()) : Shape.of(0);
        if (taps.size() == 0 || taps.size() > Integer.MAX_VALUE) {
            throw Shapes.mismatch(
                    W.name(),
                    "x is %s and w is %s; give w as many axes as x, and a window of 1 to %d elements."
                            .formatted(x, w, Integer.MAX_VALUE));
        }
        return Window.of(call, taps.toList());
    }

    private static long groups(OpCall call, Shape x, Shape w) {
        long groups = call.find(GROUPS).orElse(1L);
        if (groups < 1 || x.extent(1) % groups != 0 || w.extent(0) % groups != 0) {
            throw Problem.invalid(
                    GROUPS.name(),
                    "groups is %d; give a number that divides the %d channels of x and the first extent of w, %d."
                            .formatted(groups, x.extent(1), w.extent(0)));
        }
        return groups;
    }

    private static void requireChannels(Shape x, Shape w, long channels, int axisOfW) {
        if (w.extent(axisOfW) != channels) {
            throw Shapes.mismatch(
                    W.name(),
                    "x is %s and w is %s; for the channels of x, axis %d of w must have the extent %d."
                            .formatted(x, w, axisOfW, channels));
        }
    }

    private static Term zero(OpCall call, Term x) {
        return Term.full(call.graph(), x.dtype(), 0, Shape.SCALAR);
    }

    private static long[] ones(int count) {
        long[] ones = new long[count];
        Arrays.fill(ones, 1);
        return ones;
    }
}
