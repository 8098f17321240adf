package io.warpline.onnx.catalogue;

import static io.warpline.onnx.operator.Importer.operator;

import io.warpline.onnx.file.ModelFile;
import io.warpline.onnx.file.Weight;
import io.warpline.onnx.operator.Importer;
import io.warpline.onnx.operator.Node;
import io.warpline.onnx.operator.OpUse;
import io.warpline.op.Shapes;
import io.warpline.op.Term;
import io.warpline.tensor.DType;
import io.warpline.tensor.Scalar;
import io.warpline.tensor.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Operators that read shapes, change them, or make a tensor of one. */
final class ShapeOperators {
    static final List<Importer> ALL = List.of(
            operator("Shape", 1, "start", "end").readsOnlyTypeOf(0).lowersTo(ShapeOperators::shape),
            operator("Size", 1)
                    .readsOnlyTypeOf(0)
                    .lowersTo(node -> node.constant(node.shape(0).size()).reshape(Shape.SCALAR)),
            operator("Reshape", 2, "allowzero").lowersTo(ShapeOperators::reshape),
            operator("Flatten", 1, "axis").lowersTo(ShapeOperators::flatten),
            operator("Squeeze", 2, "axes").lowersTo(ShapeOperators::squeeze),
            operator("Unsqueeze", 2, "axes").lowersTo(ShapeOperators::unsqueeze),
            operator("Transpose", 1, "perm").lowersTo(ShapeOperators::transpose),
            operator("Expand", 2).lowersTo(ShapeOperators::expand),
            operator("Tile", 2).lowersTo(ShapeOperators::tile),
            operator("ConstantOfShape", 1, "value").lowersTo(ShapeOperators::constantOfShape),
            operator("Range", 3, "stash_type").lowersTo(ShapeOperators::range));

    private ShapeOperators() {}

    private static Term shape(Node node) {
        Shape shape = node.shape(0);
        int start = bound(node.attributes().integer("start", 0), shape.rank());
        int end = bound(node.attributes().integer("end", shape.rank()), shape.rank());
        return node.constant(shape.axes(start, Math.max(start, end)).toArray());
    }

    private static int bound(long axis, int rank) {
        return Math.clamp(axis < 0 ? axis + rank : axis, 0, rank);
    }

    private static Term reshape(Node node) {
        long[] extents = node.extents(1);
        if (!node.attributes().flag("allowzero", false)) {
            Arrays.setAll(extents, axis -> extents[axis] == 0 ? node.shape(0).extent(axis) : extents[axis]);
        }
        return node.op("reshape", node.input(0)).with("shape", extents).result();
    }

    private static Term flatten(Node node) {
        Shape shape = node.shape(0);
        int axis = node.attributes().integer("axis", 1) == shape.rank() ? shape.rank() : node.axis(1);
        return node.input(0)
                .reshape(Shape.of(
                        shape.axes(0, axis).size(),
                        shape.axes(axis, shape.rank()).size()));
    }

    private static Term squeeze(Node node) {
        Shape shape = node.shape(0);
        List<Long> extents = new ArrayList<>(shape.toList());
        Optional<long[]> axes = node.integers("axes", 1);
        if (axes.isEmpty()) {
            extents.removeIf(extent -> extent == 1);
        } else {
            for (int axis : Node.axes(axes.get(), shape)) {
                Node.require(extents.set(axis, -1L) == 1, "axis %d of %s is not 1".formatted(axis, shape));
            }
            extents.removeIf(extent -> extent < 0);
        }
        return node.input(0).reshape(Shape.of(extents));
    }

    private static Term unsqueeze(Node node) {
        long[] axes = node.integers("axes", 1).orElseThrow(() -> ModelFile.invalid("the axes are missing"));
        Shape shape = node.shape(0);
        List<Long> extents = new ArrayList<>(shape.toList());
        Arrays.stream(Node.axes(axes, Shape.of(new long[shape.rank() + axes.length])))
                .sorted()
                .forEach(axis -> extents.add(axis, 1L));
        return node.input(0).reshape(Shape.of(extents));
    }

    private static Term transpose(Node node) {
        OpUse transpose = node.op("transpose", node.input(0));
        node.attributes().integers("perm").ifPresent(order -> transpose.with("axes", order));
        return transpose.result();
    }

    private static Term expand(Node node) {
        Shape wanted = Shape.of(node.extents(1));
        Optional<Shape> common = Shapes.common(node.shape(0), wanted);
        Node.require(common.isPresent(), "%s and %s do not broadcast".formatted(node.shape(0), wanted));
        return node.input(0).broadcast(common.orElseThrow());
    }

    private static Term tile(Node node) {
        long[] repeats = node.extents(1);
        Term x = node.input(0);
        Node.require(repeats.length == x.shape().rank(), "there must be a number of repeats for each axis");
        for (int axis = 0; axis < repeats.length; axis++) {
            if (repeats[axis] != 1) {
                Shape shape = x.shape();
                Shape split = Shape.of(
                        shape.axes(0, axis).size(),
                        1,
                        shape.axes(axis, shape.rank()).size());
                Shape tiled = shape.with(axis, Math.multiplyExact(shape.extent(axis), repeats[axis]));
                x = shape.extent(axis) == 1
                        ? x.broadcast(tiled)
                        : x.reshape(split)
                                .broadcast(split.with(1, repeats[axis]))
                                .reshape(tiled);
            }
        }
        return x;
    }

    private static Term constantOfShape(Node node) {
        Scalar value = Scalar.of(DType.FLOAT32, 0);
        if (node.attributes().has("value")) {
            Weight given = node.attributes().get("value", Weight.class);
            Node.require(given.type().shape().size() == 1, "the value must be one number");
            value = given.load().get(0);
        }
        return Term.full(node.graph(), value, Shape.of(node.extents(0)));
    }

    private static Term range(Node node) {
        DType type = node.dtype(0);
        DType wide = type.isFloat() ? DType.FLOAT64 : DType.INT64;
        Node.require(node.number(2) != 0, "the step must not be 0");
        if (type == DType.INT64
                && node.integer(0) == 0
                && node.integer(2) == 1
                && node.shape(1).size() == 1) {
            // The limit is only an extent, so it may be the number of rows.
            return node.coordinates(Shape.of(Math.max(node.extents(1)[0], 0)), 0);
        }
        long count = type.isFloat()
                ? (long) Math.ceil((node.number(1) - node.number(0)) / node.number(2))
                : Math.ceilDiv(Math.subtractExact(node.integer(1), node.integer(0)), node.integer(2));
        return node.coordinates(Shape.of(Math.max(count, 0)), 0)
                .cast(wide)
                .times(scalar(node, 2, wide))
                .plus(scalar(node, 0, wide))
                .cast(type);
    }

    private static Term scalar(Node node, int input, DType type) {
        Scalar value = type.isFloat() ? Scalar.of(type, node.number(input)) : new Scalar(type, node.integer(input));
        return Term.full(node.graph(), value, Shape.SCALAR);
    }
}
