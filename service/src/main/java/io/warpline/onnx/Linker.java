package io.warpline.onnx;

import io.warpline.onnx.Block.Builtin;
import io.warpline.onnx.Block.Linked;
import io.warpline.onnx.catalogue.Operators;
import io.warpline.onnx.file.ModelFile;
import io.warpline.onnx.file.ModelFile.FunctionDef;
import io.warpline.onnx.file.ModelFile.GraphDef;
import io.warpline.onnx.file.ModelFile.NodeDef;
import io.warpline.onnx.operator.Importer;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;

/** Finds each node's operator, and checks all of a model that can be checked without shapes. */
final class Linker {
    private static final int MAX_DEPTH = 16;
    private static final int MAX_LISTED = 100;

    private final ModelFile file;
    private final Map<String, Block> functions = new HashMap<>();
    private final Map<String, Integer> functionDepths = new HashMap<>();
    private final Set<String> missing = new TreeSet<>();

    private Linker(ModelFile file) {
        this.file = file;
    }

    /** The main graph. A model that needs anything that is missing here is refused, with all of that listed. */
    static Block link(ModelFile file) {
        Linker linker = new Linker(file);
        Block main = linker.link(file.graph(), file.opsets(), 0);
        linker.requireNothingMissing();
        requireClosed(main);
        return main;
    }

    private void requireNothingMissing() {
        List<String> lacks = new ArrayList<>();
        if (!missing.isEmpty()) {
            lacks.add("operators that are not supported: " + listed(missing));
        }
        if (!file.foreignTypes().isEmpty()) {
            lacks.add("types that are not supported: " + listed(file.foreignTypes()));
        }
        if (!lacks.isEmpty()) {
            throw new Problem(
                    missing.isEmpty() ? Code.INVALID_DTYPE : Code.UNKNOWN_OP,
                    "the model has %s. Export it without them.".formatted(String.join("; and ", lacks)));
        }
    }

    private static String listed(Set<String> names) {
        return names.stream().limit(MAX_LISTED).collect(Collectors.joining(", "))
                + (names.size() > MAX_LISTED ? ", and more" : "");
    }

    private void lack(String what) {
        String quoted = Problem.quote(what);
        missing.add(quoted.substring(1, quoted.length() - 1));
    }

    private static void requireClosed(Block block) {
        block.captured().stream().findFirst().ifPresent(name -> {
            throw ModelFile.invalid("it reads %s, which nothing gives".formatted(Problem.quote(name)));
        });
    }

    private Block link(GraphDef graph, Map<String, Long> opsets, int depth) {
        if (depth > MAX_DEPTH) {
            throw ModelFile.invalid(
                    "its graphs and functions lie more than " + MAX_DEPTH + " deep, or call themselves");
        }
        List<Linked> nodes = new ArrayList<>();
        graph.nodes().forEach(node -> link(node, opsets, depth).ifPresent(nodes::add));
        Map<String, Integer> readers = new HashMap<>();
        Set<String> captured = new LinkedHashSet<>();
        for (Linked node : nodes) {
            captured.addAll(namesRead(node));
            countReaders(node, readers);
        }
        for (ModelFile.ValueInfo output : graph.outputs()) {
            captured.add(output.name());
            readers.merge(output.name(), 1, Integer::sum);
        }
        graph.inputs().forEach(input -> captured.remove(input.name()));
        graph.initializers().keySet().forEach(captured::remove);
        graph.nodes().forEach(node -> node.outputs().forEach(captured::remove));
        return new Block(graph, sorted(nodes), readers, captured);
    }

    private Optional<Linked> link(NodeDef node, Map<String, Long> opsets, int depth) {
        String name = node.qualifiedName();
        Map<String, Block> graphs = new HashMap<>();
        node.attributes().forEach((attribute, value) -> {
            if (value instanceof GraphDef graph) {
                graphs.put(attribute, link(graph, opsets, depth + 1));
            }
        });
        FunctionDef function = file.functions().get(name);
        if (function != null) {
            if (!graphs.isEmpty()) {
                lack(name + " with a graph as an attribute");
            }
            return Optional.of(new Linked(node, 0, new Block.Call(body(name, function, depth), function.defaults())));
        }
        Optional<Builtin> builtin = Builtin.named(name);
        Optional<Importer> importer = Operators.find(name);
        if (builtin.isEmpty() && importer.isEmpty()) {
            lack(name);
            return Optional.empty();
        }
        Set<String> known = importer.map(Importer::attributes).orElseGet(() -> builtin.orElseThrow().attributes);
        int opset = opset(node, opsets);
        if (builtin.equals(Optional.of(Builtin.SCAN)) && opset < 9) {
            lack("Scan before opset 9");
        }
        node.attributes().keySet().stream()
                .filter(attribute -> !known.contains(attribute))
                .forEach(attribute -> lack(name + " with the attribute " + attribute));
        importer.filter(it -> node.inputs().size() > it.maxInputs())
                .ifPresent(_ -> lack(name + " with " + node.inputs().size() + " inputs"));
        Block.Target target = importer.<Block.Target>map(Block.Imported::new)
                .orElseGet(() -> new Block.Structural(builtin.orElseThrow(), graphs));
        return Optional.of(new Linked(node, opset, target));
    }

    /** A function is linked again only where it lies deeper than before, so that the depth is checked on every path. */
    private Block body(String name, FunctionDef function, int depth) {
        if (!functions.containsKey(name) || functionDepths.getOrDefault(name, 0) < depth) {
            Map<String, Long> opsets = new HashMap<>(file.opsets());
            opsets.putAll(function.opsets());
            Block body = link(function.body(), opsets, depth + 1);
            if (missing.isEmpty() && file.foreignTypes().isEmpty()) {
                requireClosed(body);
            }
            functions.put(name, body);
            functionDepths.put(name, depth);
        }
        return Objects.requireNonNull(functions.get(name));
    }

    private static int opset(NodeDef node, Map<String, Long> opsets) {
        Long version = opsets.get(node.domain());
        if (version == null) {
            throw ModelFile.invalid("it imports no opset for " + Problem.quote(node.qualifiedName()));
        }
        if (node.domain().isEmpty() && (version < Operators.FIRST_OPSET || version > Operators.LAST_OPSET)) {
            throw new Problem(
                    Code.UNKNOWN_OP,
                    "the model has opset %d; export it with one from %d to %d, or use onnx.version_converter."
                            .formatted(version, Operators.FIRST_OPSET, Operators.LAST_OPSET));
        }
        return Math.clamp(version, 0, Integer.MAX_VALUE);
    }

    private static Set<String> namesRead(Linked linked) {
        Set<String> names = new HashSet<>(linked.node().inputs());
        names.remove("");
        if (linked.target() instanceof Block.Structural structural) {
            structural.graphs().values().forEach(graph -> names.addAll(graph.captured()));
        }
        return names;
    }

    /** A value that a loop or a branch reads counts twice, so that it is computed before them. */
    private static void countReaders(Linked linked, Map<String, Integer> readers) {
        List<String> inputs = linked.node().inputs();
        int typeOnly = linked.target() instanceof Block.Imported(Importer importer) ? importer.typeOnlyInput() : -1;
        for (int index = 0; index < inputs.size(); index++) {
            readers.merge(inputs.get(index), index == typeOnly ? 0 : 1, Integer::sum);
        }
        if (linked.target() instanceof Block.Structural structural
                && !structural.graphs().isEmpty()) {
            namesRead(linked).forEach(name -> readers.merge(name, 2, Integer::sum));
        }
    }

    /** ONNX asks for the nodes in order, but some tools that rewrite graphs do not keep to that. */
    private static List<Linked> sorted(List<Linked> nodes) {
        Map<String, List<Integer>> consumers = new HashMap<>();
        for (Linked linked : nodes) {
            for (String output : linked.node().outputs()) {
                if (!output.isEmpty() && consumers.put(output, new ArrayList<>()) != null) {
                    throw ModelFile.invalid("two nodes give " + Problem.quote(output));
                }
            }
        }
        int[] awaited = new int[nodes.size()];
        Queue<Integer> ready = new PriorityQueue<>();
        for (int index = 0; index < nodes.size(); index++) {
            for (String name : namesRead(nodes.get(index))) {
                List<Integer> waiting = consumers.get(name);
                if (waiting != null) {
                    waiting.add(index);
                    awaited[index]++;
                }
            }
            if (awaited[index] == 0) {
                ready.add(index);
            }
        }
        List<Linked> sorted = new ArrayList<>();
        while (!ready.isEmpty()) {
            sorted.add(nodes.get(ready.remove()));
            for (String output : sorted.getLast().node().outputs()) {
                consumers.getOrDefault(output, List.of()).stream()
                        .filter(consumer -> --awaited[consumer] == 0)
                        .forEach(ready::add);
            }
        }
        if (sorted.size() < nodes.size()) {
            throw ModelFile.invalid("its nodes form a cycle");
        }
        return sorted;
    }
}
