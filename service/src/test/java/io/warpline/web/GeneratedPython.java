package io.warpline.web;

import static java.util.stream.Collectors.joining;

import io.warpline.op.Op;
import io.warpline.op.OperandField;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** Writes the catalogue as the methods of the Python client, laid out as ruff would leave them. */
final class GeneratedPython {
    private static final int LINE_LENGTH = 120;
    private static final Map<OptionType<?>, String> HINTS = Map.of(
            OptionType.FLAG, "bool",
            OptionType.NUMBER, "float",
            OptionType.INTEGER, "int",
            OptionType.INTEGERS, "Integers",
            OptionType.TEXT, "str",
            OptionType.DTYPE, "DTypeLike");
    /** An op's required fields can be given by position, in order. These ops follow NumPy's order instead. */
    private static final Map<String, List<String>> POSITIONAL = Map.of(
            "clip", List.of("x", "min", "max"),
            "full", List.of("shape", "value"),
            "arange", List.of("start", "stop", "step"));

    private record Parameter(String name, String hint, boolean required) {
        String declaration() {
            return name + ": " + hint + (required ? "" : " | None = None");
        }
    }

    private GeneratedPython() {}

    static String methods(List<Op> ops) {
        return ops.stream().map(GeneratedPython::method).collect(joining());
    }

    private static String method(Op op) {
        List<Parameter> operands =
                op.operands().stream().map(GeneratedPython::parameter).toList();
        List<Parameter> options =
                op.options().stream().map(GeneratedPython::parameter).toList();
        String gives = op.outputs().size() == 1
                ? "T"
                : op.outputs().stream().map(_ -> "T").collect(joining(", ", "tuple[", "]"));
        List<Parameter> all = Stream.concat(operands.stream(), options.stream()).toList();
        return "\n"
                + wrap("    ", "def " + op.name() + "(", signature(op, all), ") -> " + gives + ":")
                + "        \"\"\"" + op.summary() + "\"\"\"\n"
                + body(op, operands, options);
    }

    private static List<String> signature(Op op, List<Parameter> all) {
        List<String> positional = POSITIONAL.getOrDefault(
                op.name(),
                all.stream().filter(Parameter::required).map(Parameter::name).toList());
        List<String> declared = new ArrayList<>(List.of("self"));
        positional.forEach(name ->
                all.stream().filter(it -> it.name().equals(name)).forEach(it -> declared.add(it.declaration())));
        if (positional.size() < all.size()) {
            declared.add("*");
        }
        all.stream().filter(it -> !positional.contains(it.name())).forEach(it -> declared.add(it.declaration()));
        declared.add("**more: Any");
        return declared;
    }

    private static String body(Op op, List<Parameter> operands, List<Parameter> options) {
        List<String> arguments = new ArrayList<>(List.of(quote(op.name())));
        arguments.add(
                operands.stream().map(it -> quote(it.name()) + ": " + it.name()).collect(joining(", ", "{", "}")));
        options.forEach(it -> arguments.add(it.name() + "=" + it.name()));
        arguments.add("**more");
        if (op.outputs().size() == 1) {
            return wrap("        ", "return self._one(", arguments, ")");
        }
        arguments.add(1, op.outputs().stream().map(GeneratedPython::quote).collect(joining(", ", "[", "]")));
        String outputs = String.join(", ", op.outputs());
        return wrap("        ", outputs + " = self._apply(", arguments, ")") + "        return " + outputs + "\n";
    }

    private static Parameter parameter(OperandField operand) {
        return new Parameter(
                snakeCase(operand.name()), operand.list() ? "Sequence[Operand]" : "Operand", operand.required());
    }

    private static Parameter parameter(Option<?> option) {
        String unnamed = option.type().schema().get("enum") instanceof List<?> choices
                ? choices.stream().map(GeneratedPython::quote).collect(joining(", ", "Literal[", "]"))
                : "ArrayLike";
        return new Parameter(snakeCase(option.name()), HINTS.getOrDefault(option.type(), unnamed), option.required());
    }

    /** The items on one line if they fit, and else a line each. */
    private static String wrap(String indent, String opening, List<String> items, String closing) {
        String line = indent + opening + String.join(", ", items) + closing;
        if (line.length() <= LINE_LENGTH) {
            return line + "\n";
        }
        String lines = items.stream().map(it -> indent + "    " + it + ",\n").collect(joining());
        return indent + opening + "\n" + lines + indent + closing + "\n";
    }

    private static String snakeCase(String name) {
        return name.replaceAll("[A-Z]", "_$0").toLowerCase(Locale.ROOT);
    }

    private static String quote(Object text) {
        return "\"" + text + "\"";
    }
}
