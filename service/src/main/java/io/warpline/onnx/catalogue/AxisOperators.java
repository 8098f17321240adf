package io.warpline.onnx.catalogue;

import static io.warpline.onnx.operator.Importer.operator;

import io.warpline.onnx.operator.Importer;
import io.warpline.onnx.operator.Node;
import io.warpline.op.Shapes;
import io.warpline.op.Term;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import java.util.List;

/** Operators that order the elements along an axis, or accumulate them. */
final class AxisOperators {
    static final List<Importer> ALL = List.of(
            // Sorted results also answer a node that does not ask for them.
            operator("TopK", 2, "axis", "k", "largest", "sorted").lowersToAll(AxisOperators::topK),
            cumulative("CumSum", "cumsum", 0),
            cumulative("CumProd", "cumprod", 1),
            operator("LogCumSumExp", 1, "axis").lowersTo(AxisOperators::logCumSumExp));

    private AxisOperators() {}

    private static List<Term> topK(Node node) {
        Term x = node.numeric(0);
        int axis = node.axis(-1);
        long k = node.has(1) ? node.integer(1) : node.attributes().integer("k");
        Node.require(
                k >= 0 && k <= x.shape().extent(axis),
                "k must be from 0 to " + x.shape().extent(axis));
        Shape shape = x.shape().with(axis, k);
        if (shape.size() == 0) {
            return List.of(node.full(x.dtype(), 0, shape), node.full(DType.INT64, 0, shape));
        }
        return node.op("topk", x)
                .with("axis", axis)
                .with("k", k)
                .with("largest", node.attributes().flag("largest", true))
                .results();
    }

    private static Importer cumulative(String name, String op, double identity) {
        return operator(name, 2, "exclusive", "reverse").lowersTo(node -> {
            int axis = Shapes.axis("axis", node.integer(1), node.shape(0));
            boolean reverse = node.attributes().flag("reverse", false);
            Term x = reverse ? Terms.flipped(node.numeric(0), axis) : node.numeric(0);
            if (node.attributes().flag("exclusive", false) && x.shape().size() > 0) {
                x = delayed(node, x, axis, 1, identity);
            }
            Term running = node.op(op, x).with("axis", axis).result();
            return (reverse ? Terms.flipped(running, axis) : running).cast(x.dtype());
        });
    }

    /** x, moved so many places toward the end of an axis. */
    private static Term delayed(Node node, Term x, int axis, long places, double filler) {
        return Terms.padded(node, Terms.slice(x, axis, 0, x.shape().extent(axis) - places), axis, places, 0, filler);
    }

    /** Each pass doubles the run that an element sums. One shift for a whole line would underflow its early elements. */
    private static Term logCumSumExp(Node node) {
        int axis = node.axis(0);
        Term x = Terms.widened(node.floats(0));
        for (long run = 1; run < x.shape().extent(axis); run *= 2) {
            x = x.computed();
            x = node.apply("logaddexp", x, delayed(node, x, axis, run, Double.NEGATIVE_INFINITY));
        }
        return x.cast(node.dtype(0));
    }
}
