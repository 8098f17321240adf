package io.warpline.onnx.file;

import io.warpline.plan.TensorPattern;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A parsed ONNX file.
 *
 * @param opsets the version of each imported domain. ONNX's own domain is the empty string.
 * @param functions by {@link NodeDef#qualifiedName}
 * @param weights every initializer and tensor attribute, at any depth
 * @param foreignTypes the types that it uses and tensors here can't have. Values of those types are left out.
 */
public record ModelFile(
        Map<String, Long> opsets,
        GraphDef graph,
        Map<String, FunctionDef> functions,
        List<Weight> weights,
        Set<String> foreignTypes) {

    public record GraphDef(
            List<NodeDef> nodes, Map<String, Weight> initializers, List<ValueInfo> inputs, List<ValueInfo> outputs) {}

    /**
     * One use of an operator or a function. An empty name stands for an input or an output that is left out.
     *
     * @param attributes each a Long, a Float, a String, a {@link Weight}, a {@link GraphDef}, a {@link Reference}, or an
     *     array of long, float or String
     */
    public record NodeDef(
            String name,
            String domain,
            String operator,
            String overload,
            List<String> inputs,
            List<String> outputs,
            Map<String, Object> attributes) {

        public String qualifiedName() {
            return ModelFile.qualifiedName(domain, operator, overload);
        }

        public NodeDef withAttributes(Map<String, Object> others) {
            return new NodeDef(name, domain, operator, overload, inputs, outputs, others);
        }
    }

    /** Within a function, an attribute that takes the value of one of the caller's. */
    public record Reference(String attribute) {}

    /**
     * A function that the model defines.
     *
     * @param defaults the attributes that a caller may leave out
     */
    public record FunctionDef(GraphDef body, Map<String, Object> defaults, Map<String, Long> opsets) {}

    /**
     * An input or an output of a graph, with as much of its type as the file gives.
     *
     * @param shape an extent that is neither fixed nor named is free, under the empty name
     */
    public record ValueInfo(
            String name, @Nullable DType dtype, @Nullable List<TensorPattern.Extent> shape) {}

    static String qualifiedName(String domain, String name, String overload) {
        return (domain.isEmpty() ? "" : domain + ".") + name + (overload.isEmpty() ? "" : ":" + overload);
    }

    /** The problem with a file that breaks ONNX's rules. */
    public static Problem invalid(String fault) {
        return new Problem(Code.MALFORMED_BODY, "the model is not valid: %s; export it again.".formatted(fault))
                .inField("model");
    }
}
