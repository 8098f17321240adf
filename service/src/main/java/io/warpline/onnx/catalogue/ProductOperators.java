package io.warpline.onnx.catalogue;

import static io.warpline.onnx.operator.Importer.operator;

import io.warpline.onnx.operator.Attributes;
import io.warpline.onnx.operator.Importer;
import io.warpline.onnx.operator.Node;
import io.warpline.onnx.operator.OpUse;
import io.warpline.op.Shapes;
import io.warpline.op.Term;
import io.warpline.tensor.Promotion;
import java.util.List;

/** Matrix products. */
final class ProductOperators {
    static final List<Importer> ALL = List.of(
            operator("MatMul", 2).lowersTo(node -> product(node).result()),
            operator("Gemm", 3, "alpha", "beta", "transA", "transB").lowersTo(ProductOperators::gemm));

    private ProductOperators() {}

    private static OpUse product(Node node) {
        Node.require(node.dtype(0) == node.dtype(1), "the factors must have one type");
        return node.op("matmul", node.factor(0), node.factor(1))
                .with("outputDtype", node.dtype(0))
                .with("precision", node.precision());
    }

    /** The addend is added afterwards, where it fuses with what follows and is not first copied to every row. */
    private static Term gemm(Node node) {
        Attributes attributes = node.attributes();
        Node.require(node.shape(1).rank() == 2, "B must be a matrix");
        Term product = product(node)
                .with("transposeA", attributes.flag("transA", false))
                .with("transposeB", attributes.flag("transB", false))
                .result();
        Term result = scaled(product, attributes.number("alpha", 1));
        double beta = attributes.number("beta", 1);
        if (node.has(2) && beta != 0) {
            Shapes.requireBroadcastsTo("C", node.shape(2), product.shape());
            result = node.apply("add", result, scaled(node.alike(2, 0), beta));
        }
        return result.cast(product.dtype());
    }

    private static Term scaled(Term x, double factor) {
        return factor == 1 ? x : x.cast(Promotion.fractional(x.dtype())).times(factor);
    }
}
