package io.warpline.op.catalogue.launch;

import io.warpline.format.value.Value;
import io.warpline.op.OptionType;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.Names;
import io.warpline.tensor.Operand;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A launch's {@code arguments}, parted into what each one is and the operands among them. The operands are then named, cached and
 * saved as any op's are.
 *
 * @param operands one for each role but those of {@link Zeros}, in order
 */
public record LaunchArguments(List<Role> roles, List<Operand> operands) {
    static final String FIELD = "arguments";

    private static final int MAX_ARGUMENTS = 128;
    private static final Set<String> OUTPUT_FIELDS = Set.of("output", "shape", "dtype", "from");

    public sealed interface Role {}

    /** A tensor or a number. */
    record Input() implements Role {}

    sealed interface Output extends Role {
        String name();
    }

    /** An output that starts as a copy of an operand. */
    record Copy(String name) implements Output {}

    /** An output that starts as zeros. It needs a type only if its pointer has none. */
    record Zeros(String name, List<Size> shape, @Nullable DType dtype) implements Output {}

    /** Reads the field's value, whose operands {@code operand} reads. */
    public static LaunchArguments read(Value value, Function<Value, Operand> operand) {
        List<Value> items = value.items();
        if (items.size() > MAX_ARGUMENTS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "there are %d arguments, and the limit is %d; pass fewer.".formatted(items.size(), MAX_ARGUMENTS));
        }
        List<Role> roles = new ArrayList<>();
        List<Operand> operands = new ArrayList<>();
        for (Value item : items) {
            Role role = item.isDocument() ? readOutput(item.fields()) : new Input();
            roles.add(role);
            if (!(role instanceof Zeros)) {
                operands.add(operand.apply(
                        role instanceof Copy ? field(item.fields(), "from").orElseThrow() : item));
            }
        }
        LaunchArguments arguments = new LaunchArguments(List.copyOf(roles), List.copyOf(operands));
        Set<String> seen = new HashSet<>();
        for (String name : arguments.outputs()) {
            if (!seen.add(name)) {
                throw Problem.invalid(FIELD, "two outputs are called " + name + "; give each its own name.");
            }
        }
        return arguments;
    }

    private static Output readOutput(Map<String, Value> fields) {
        for (String name : fields.keySet()) {
            if (!OUTPUT_FIELDS.contains(name)) {
                throw malformedOutput("an argument has the field " + Problem.quote(name));
            }
        }
        String name = Names.require(field(fields, "output")
                .orElseThrow(() -> malformedOutput("an argument is an object with no name in output"))
                .text());
        Optional<Value> shape = field(fields, "shape");
        Optional<Value> dtype = field(fields, "dtype");
        if (field(fields, "from").isPresent()) {
            if (shape.isPresent() || dtype.isPresent()) {
                throw malformedOutput("the output " + name + " has from, which already gives its shape and its type");
            }
            return new Copy(name);
        }
        return new Zeros(
                name,
                Size.LIST.read(
                        "shape", shape.orElseThrow(() -> malformedOutput("the output " + name + " has no shape"))),
                dtype.map(it -> OptionType.REAL_DTYPE.read("dtype", it)).orElse(null));
    }

    private static Optional<Value> field(Map<String, Value> fields, String name) {
        return Optional.ofNullable(fields.get(name)).filter(value -> !value.isNull());
    }

    private static Problem malformedOutput(String fault) {
        return Problem.invalid(
                FIELD,
                fault
                        + "; write an output as {\"output\": \"c\", \"shape\": [1000]} or {\"output\": \"y\", \"from\": \"x\"}.");
    }

    /** The names of the outputs, in order. */
    public List<String> outputs() {
        return roles.stream()
                .filter(Output.class::isInstance)
                .map(role -> ((Output) role).name())
                .toList();
    }

    /** The list as a client writes it: operands, and a map for each output. */
    public List<Object> toItems() {
        Iterator<Operand> next = operands.iterator();
        List<Object> items = new ArrayList<>();
        for (Role role : roles) {
            Map<String, @Nullable Object> output = new LinkedHashMap<>();
            switch (role) {
                case Input _ -> {}
                case Copy copy -> {
                    output.put("output", copy.name);
                    output.put("from", next.next());
                }
                case Zeros zeros -> {
                    output.put("output", zeros.name);
                    output.put("shape", zeros.shape);
                    output.put("dtype", zeros.dtype);
                }
            }
            items.add(role instanceof Input ? next.next() : output);
        }
        return items;
    }
}
