package io.warpline.onnx;

import io.warpline.backend.Bindings;
import io.warpline.backend.Device;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Kernel;
import io.warpline.backend.Lane;
import io.warpline.backend.cpu.CpuDevices;
import io.warpline.onnx.file.Weight;
import io.warpline.onnx.operator.Importer;
import io.warpline.onnx.operator.Node;
import io.warpline.onnx.operator.Precision;
import io.warpline.op.Emitter;
import io.warpline.op.Term;
import io.warpline.plan.Graph;
import io.warpline.plan.GraphBuilder;
import io.warpline.plan.Invocation;
import io.warpline.primitive.Buffer;
import io.warpline.primitive.Factor;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import io.warpline.primitive.View;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;

/**
 * Works out one node on the host, from inputs that are known there. The node is lowered as any other is, into a graph of its
 * own, which the CPU's kernels then run. So shape arithmetic needs no second implementation of any operator.
 */
final class Folding implements Node.Site {
    private static final Device CPU = CpuDevices.withoutBlas();

    /** Limits on a node's own temporary tensors and work, which keep a plan quick whatever the model asks for. */
    private static final long MAX_BYTES = 1 << 20;

    private static final double MAX_WORK = 1 << 20;

    private final List<Optional<ModelValue>> inputs;
    private final int typeOnlyInput;
    private final GraphBuilder graph;

    private Folding(List<Optional<ModelValue>> inputs, int typeOnlyInput, GraphBuilder main) {
        this.inputs = inputs;
        this.typeOnlyInput = typeOnlyInput;
        this.graph = main.scratch(bytes ->
                Weight.onHeap(new TensorType(DType.UINT8, Shape.of(bytes))).data());
    }

    /** The node's outputs; empty if one has more than {@code maxElements}, or the node is costly or draws at random. */
    static Optional<List<HostTensor>> fold(
            Block.Linked node,
            Importer importer,
            List<Optional<ModelValue>> inputs,
            GraphBuilder main,
            long maxElements) {
        Folding site = new Folding(inputs, importer.typeOnlyInput(), main);
        return site.graph.step(node.id(), importer.name(), () -> {
            List<Term> terms = importer.lowering().apply(new Node(node.node(), node.opset(), site));
            return terms.stream().allMatch(term -> term.shape().size() <= maxElements)
                    ? site.evaluate(terms)
                    : Optional.empty();
        });
    }

    private Optional<List<HostTensor>> evaluate(List<Term> terms) {
        SequencedMap<String, View> results = new LinkedHashMap<>();
        terms.forEach(term -> results.put(Integer.toString(results.size()), term.contiguous()));
        Invocation invocation = graph.build(results);
        List<Primitive> primitives = invocation.graph().instructions().stream()
                .map(Graph.Instruction::primitive)
                .toList();
        long bytes = primitives.stream()
                .flatMap(primitive -> primitive.outputs().stream())
                .mapToLong(view -> view.buffer().bytes())
                .sum();
        if (!invocation.graph().seeds().isEmpty()
                || bytes > MAX_BYTES
                || primitives.stream().mapToDouble(Primitive::work).sum() > MAX_WORK
                || primitives.stream().anyMatch(Factor.class::isInstance)) {
            return Optional.empty();
        }
        try (Arena arena = Arena.ofConfined();
                Lane lane = CPU.openLane()) {
            Buffers buffers = new Buffers(arena);
            invocation
                    .uploads()
                    .forEach((buffer, tensor) -> buffers.segment(buffer).copyFrom(tensor.data()));
            for (Primitive primitive : primitives) {
                // A kernel may ask for its memory on another thread, which can't allocate from this arena.
                primitive.inputs().forEach(view -> buffers.segment(view.buffer()));
                primitive.outputs().forEach(view -> buffers.segment(view.buffer()));
                Kernel kernel = CPU.select(primitive, Hints.NONE);
                buffers.workspace = arena.allocate(kernel.workspaceBytes(), Buffers.ALIGNMENT);
                var _ = lane.run(kernel, buffers);
            }
            for (Graph.Guard guard : invocation.graph().guards()) {
                Optional<Problem> fault =
                        guard.check().apply(buffers.read(guard.scalar()).get(0).bits());
                if (fault.isPresent()) {
                    throw fault.get();
                }
            }
            return Optional.of(results.values().stream().map(buffers::read).toList());
        }
    }

    @Override
    public Emitter graph() {
        return graph;
    }

    @Override
    public Precision precision() {
        return Precision.DEFAULT;
    }

    @Override
    public Optional<TensorType> type(int input) {
        return inputs.get(input).map(value -> value.type);
    }

    @Override
    public Term term(int input) {
        ModelValue value = inputs.get(input).orElseThrow();
        if (input == typeOnlyInput) {
            return Term.full(graph, value.type.dtype(), 0, value.type.shape());
        }
        return upload(value.known == null ? value.values(false) : value.known);
    }

    @Override
    public HostTensor values(int input, boolean asExtents) {
        return inputs.get(input).orElseThrow().values(asExtents);
    }

    @Override
    public Term convert(Term term, DType type) {
        return term.cast(type);
    }

    @Override
    public Term upload(HostTensor tensor) {
        return Weights.constant(graph, tensor);
    }

    /** Gives each buffer its memory when it is first used. */
    private static final class Buffers implements Bindings {
        static final int ALIGNMENT = 64;

        private final Arena arena;
        private final Map<Buffer, MemorySegment> segments = new HashMap<>();
        MemorySegment workspace = MemorySegment.NULL;

        Buffers(Arena arena) {
            this.arena = arena;
        }

        MemorySegment segment(Buffer buffer) {
            return segments.computeIfAbsent(buffer, _ -> arena.allocate(buffer.bytes(), ALIGNMENT));
        }

        HostTensor read(View contiguous) {
            HostTensor tensor = Weight.onHeap(contiguous.type());
            long bytes = tensor.data().byteSize();
            if (bytes > 0) {
                tensor.data().copyFrom(segment(contiguous.buffer()).asSlice(contiguous.byteOffset(), bytes));
            }
            return tensor;
        }

        @Override
        public DeviceMemory memory(Buffer buffer) {
            return new DeviceMemory(segment(buffer).address(), buffer.bytes());
        }

        @Override
        public DeviceMemory workspace() {
            return new DeviceMemory(workspace.address(), workspace.byteSize());
        }

        @Override
        public void checkpoint() {}
    }
}
