package io.warpline.onnx.catalogue;

import io.warpline.onnx.operator.Importer;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;

/** The table of the operators that are imported. Those that hold graphs or pass values on are the importer's own. */
public final class Operators {
    /** The opsets of ONNX's own domain that the lowerings were written for. */
    public static final int FIRST_OPSET = 7;

    public static final int LAST_OPSET = 29;

    public record Family(String name, List<Importer> importers) {}

    public static final List<Family> FAMILIES = List.of(
            new Family("arithmetic and logic", ElementwiseOperators.ALL),
            new Family("reductions", ReductionOperators.ALL),
            new Family("products", ProductOperators.ALL),
            new Family("shapes", ShapeOperators.ALL),
            new Family("slices", SliceOperators.ALL),
            new Family("padding and layout", LayoutOperators.ALL),
            new Family("indexing", IndexOperators.ALL),
            new Family("along an axis", AxisOperators.ALL),
            new Family("activations", ActivationOperators.ALL),
            new Family("convolution", ConvolutionOperators.ALL),
            new Family("pooling", PoolingOperators.ALL),
            new Family("normalization", NormalizationOperators.ALL),
            new Family("attention", AttentionOperators.ALL),
            new Family("recurrent layers", RecurrentOperators.ALL),
            new Family("linear algebra", EinsumOperators.ALL),
            new Family("resizing", ResizeOperators.ALL),
            new Family("sampling", GridOperators.ALL),
            new Family("quantization", QuantizationOperators.ALL),
            new Family("losses", LossOperators.ALL),
            new Family("signals", SignalOperators.ALL),
            new Family("random draws", RandomOperators.ALL));

    private static final Map<String, Importer> BY_NAME = FAMILIES.stream()
            .flatMap(family -> family.importers.stream())
            .collect(Collectors.toMap(Importer::name, importer -> importer));

    private Operators() {}

    public static Optional<Importer> find(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }
}
