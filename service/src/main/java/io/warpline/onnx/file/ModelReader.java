package io.warpline.onnx.file;

import com.google.protobuf.WireFormat;
import io.warpline.format.binary.ForeignFiles;
import io.warpline.onnx.file.ModelFile.FunctionDef;
import io.warpline.onnx.file.ModelFile.GraphDef;
import io.warpline.onnx.file.ModelFile.NodeDef;
import io.warpline.onnx.file.ModelFile.ValueInfo;
import io.warpline.plan.TensorPattern;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Parses an ONNX file. Generated message classes would copy every weight to the heap, where no budget sees it, so this
 * walks the fields with protobuf's own decoder and only notes where each weight lies.
 */
public final class ModelReader {
    /** Protobuf's own limit on a message. */
    private static final long MAX_FILE_BYTES = Integer.MAX_VALUE - 1;

    private final Wire wire;
    private final Function<String, Bytes> externalFiles;
    private final HostAllocator memory;
    private final List<Weight> weights = new ArrayList<>();
    private final Set<String> foreignTypes = new TreeSet<>();

    private ModelReader(Wire wire, Function<String, Bytes> externalFiles, HostAllocator memory) {
        this.wire = wire;
        this.externalFiles = externalFiles;
        this.memory = memory;
    }

    /**
     * Parses a file, or says what is wrong with it.
     *
     * @param externalFiles gives the file at a location that the model names, or throws a {@link Problem}
     * @param memory counts the heap that the parsed form takes
     */
    public static ModelFile read(Bytes file, Function<String, Bytes> externalFiles, HostAllocator memory) {
        byte[] start = new byte[(int) Math.min(file.size(), ForeignFiles.MODEL_START_BYTES)];
        file.copyTo(0, MemorySegment.ofArray(start));
        ForeignFiles.refuseAsModel(start);
        if (file.size() > MAX_FILE_BYTES) {
            throw new Problem(
                    Code.TOO_LARGE, "an ONNX file can't pass 2 GiB; save the model with its weights as external data.");
        }
        try {
            return new ModelReader(new Wire(file, memory), externalFiles, memory).model();
        } catch (IOException undecodable) {
            throw damaged();
        }
    }

    private static Problem damaged() {
        return new Problem(
                Code.MALFORMED_BODY,
                "the model is damaged or cut short, or is no ONNX file; send all of it, with curl's -F or --data-binary.");
    }

    private ModelFile model() throws IOException {
        Map<String, Long> opsets = new HashMap<>();
        Map<String, FunctionDef> functions = new HashMap<>();
        GraphDef graph = null;
        while (wire.next()) {
            switch (wire.field()) {
                case 7 -> graph = graph();
                case 8 -> opset(opsets);
                case 25 -> function(functions);
                default -> wire.skip();
            }
        }
        if (graph == null || opsets.isEmpty()) {
            throw damaged();
        }
        return new ModelFile(opsets, graph, functions, weights, foreignTypes);
    }

    private void opset(Map<String, Long> opsets) throws IOException {
        var opset = new Object() {
            String domain = "";
            long version;
        };
        wire.message(() -> {
            switch (wire.field()) {
                case 1 -> opset.domain = domain();
                case 2 -> opset.version = wire.integer();
                default -> wire.skip();
            }
        });
        opsets.merge(opset.domain, opset.version, Math::max);
    }

    private String domain() throws IOException {
        String domain = wire.text();
        return domain.equals("ai.onnx") ? "" : domain;
    }

    private static GraphDef emptyGraph() {
        return new GraphDef(new ArrayList<>(), new LinkedHashMap<>(), new ArrayList<>(), new ArrayList<>());
    }

    private GraphDef graph() throws IOException {
        GraphDef graph = emptyGraph();
        wire.message(() -> {
            switch (wire.field()) {
                case 1 -> graph.nodes().add(node());
                case 5 -> {
                    TensorReader tensor = new TensorReader(wire);
                    weight(tensor).ifPresent(weight -> graph.initializers().put(tensor.name(), weight));
                }
                case 11 -> graph.inputs().add(valueInfo());
                case 12 -> graph.outputs().add(valueInfo());
                case 15 -> skipForeign("sparse tensor");
                default -> wire.skip();
            }
        });
        return graph;
    }

    private void function(Map<String, FunctionDef> functions) throws IOException {
        FunctionDef function = new FunctionDef(emptyGraph(), new HashMap<>(), new HashMap<>());
        var id = new Object() {
            String domain = "";
            String name = "";
            String overload = "";
        };
        wire.message(() -> {
            switch (wire.field()) {
                case 1 -> id.name = wire.text();
                case 4 -> function.body().inputs().add(new ValueInfo(wire.text(), null, null));
                case 5 -> function.body().outputs().add(new ValueInfo(wire.text(), null, null));
                case 7 -> function.body().nodes().add(node());
                case 9 -> opset(function.opsets());
                case 10 -> id.domain = domain();
                case 11 -> attribute(function.defaults());
                case 13 -> id.overload = wire.text();
                default -> wire.skip();
            }
        });
        functions.put(ModelFile.qualifiedName(id.domain, id.name, id.overload), function);
    }

    private NodeDef node() throws IOException {
        List<String> inputs = new ArrayList<>();
        List<String> outputs = new ArrayList<>();
        Map<String, Object> attributes = new HashMap<>();
        var node = new Object() {
            String name = "";
            String operator = "";
            String domain = "";
            String overload = "";
        };
        wire.message(() -> {
            switch (wire.field()) {
                case 1 -> inputs.add(wire.text());
                case 2 -> outputs.add(wire.text());
                case 3 -> node.name = wire.text();
                case 4 -> node.operator = wire.text();
                case 5 -> attribute(attributes);
                case 7 -> node.domain = domain();
                case 8 -> node.overload = wire.text();
                default -> wire.skip();
            }
        });
        return new NodeDef(node.name, node.domain, node.operator, node.overload, inputs, outputs, attributes);
    }

    /** The fields of an AttributeProto. Its type says which one counts, since writers leave out zeros and empty lists. */
    private static final class AttributeFields {
        final LongStream.Builder floatBits = LongStream.builder();
        final LongStream.Builder integers = LongStream.builder();
        final List<String> texts = new ArrayList<>();
        String name = "";
        String reference = "";
        String text = "";
        long type;
        long integer;
        float real;

        @Nullable
        Object message;
    }

    private void attribute(Map<String, Object> attributes) throws IOException {
        AttributeFields fields = new AttributeFields();
        wire.message(() -> {
            switch (wire.field()) {
                case 1 -> fields.name = wire.text();
                case 2 -> fields.real = wire.real();
                case 3 -> fields.integer = wire.integer();
                case 4 -> fields.text = wire.text();
                case 5 -> fields.message = weight(new TensorReader(wire)).orElse(null);
                case 6 -> fields.message = graph();
                case 7 -> wire.numbers(WireFormat.WIRETYPE_FIXED32, fields.floatBits);
                case 8 -> wire.numbers(WireFormat.WIRETYPE_VARINT, fields.integers);
                case 9 -> fields.texts.add(wire.text());
                case 20 -> fields.type = wire.integer();
                case 21 -> fields.reference = wire.text();
                case 22, 23 -> skipForeign("sparse tensor");
                default -> wire.skip();
            }
        });
        attributes.put(
                fields.name, fields.reference.isEmpty() ? value(fields) : new ModelFile.Reference(fields.reference));
    }

    /** An attribute of a kind that no importer reads is a plain object, which any that asks for it refuses. */
    private static Object value(AttributeFields fields) {
        return switch (Math.clamp(fields.type, 0, Byte.MAX_VALUE)) {
            case 1 -> Float.valueOf(fields.real);
            case 2 -> Long.valueOf(fields.integer);
            case 3 -> fields.text;
            case 6 -> floats(fields.floatBits.build().toArray());
            case 7 -> fields.integers.build().toArray();
            case 8 -> fields.texts.toArray(String[]::new);
            default -> Objects.requireNonNullElseGet(fields.message, Object::new);
        };
    }

    private static float[] floats(long[] bits) {
        float[] floats = new float[bits.length];
        for (int index = 0; index < bits.length; index++) {
            floats[index] = Float.intBitsToFloat((int) bits[index]);
        }
        return floats;
    }

    private Optional<Weight> weight(TensorReader tensor) {
        return dtype(tensor.elementType()).map(dtype -> {
            weights.add(tensor.toWeight(Integer.toString(weights.size()), dtype, externalFiles, memory));
            return weights.getLast();
        });
    }

    private Optional<DType> dtype(long number) {
        Optional<DType> dtype = ElementTypes.find(number);
        if (dtype.isEmpty()) {
            foreignTypes.add(ElementTypes.name(number));
        }
        return dtype;
    }

    private void skipForeign(String type) throws IOException {
        foreignTypes.add(type);
        wire.skip();
    }

    private static final class ValueFields {
        String name = "";
        long elementType;

        @Nullable
        List<TensorPattern.Extent> shape;
    }

    private ValueInfo valueInfo() throws IOException {
        ValueFields value = new ValueFields();
        wire.message(() -> {
            switch (wire.field()) {
                case 1 -> value.name = wire.text();
                case 2 -> wire.message(() -> typeField(value));
                default -> wire.skip();
            }
        });
        DType dtype = value.elementType == 0 ? null : dtype(value.elementType).orElse(null);
        return new ValueInfo(value.name, dtype, value.shape);
    }

    private void typeField(ValueFields value) throws IOException {
        switch (wire.field()) {
            case 1 -> wire.message(() -> tensorTypeField(value));
            case 4 -> skipForeign("sequence");
            case 5 -> skipForeign("map");
            case 7 -> skipForeign("opaque");
            case 8 -> skipForeign("sparse tensor");
            case 9 -> skipForeign("optional");
            default -> wire.skip();
        }
    }

    private void tensorTypeField(ValueFields value) throws IOException {
        switch (wire.field()) {
            case 1 -> value.elementType = wire.integer();
            case 2 -> value.shape = shape();
            default -> wire.skip();
        }
    }

    private List<TensorPattern.Extent> shape() throws IOException {
        List<TensorPattern.Extent> shape = new ArrayList<>();
        wire.message(() -> {
            if (wire.field() == 1) {
                shape.add(extent());
            } else {
                wire.skip();
            }
        });
        return shape;
    }

    /** Some exporters write a free extent as -1. */
    private TensorPattern.Extent extent() throws IOException {
        var extent = new Object() {
            long size = -1;
            String name = "";
        };
        wire.message(() -> {
            switch (wire.field()) {
                case 1 -> extent.size = wire.integer();
                case 2 -> extent.name = wire.text();
                default -> wire.skip();
            }
        });
        return extent.size >= 0 ? new TensorPattern.Fixed(extent.size) : new TensorPattern.Free(extent.name);
    }
}
