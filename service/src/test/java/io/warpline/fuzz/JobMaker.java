package io.warpline.fuzz;

import io.warpline.op.Op;
import io.warpline.op.catalogue.Catalogue;
import io.warpline.tensor.DType;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Turns any bytes into a well-formed job over the whole catalogue, rich in awkward shapes and numbers. */
final class JobMaker {
    private static final List<String> WHOLE = List.of(
            "0",
            "1",
            "2",
            "3",
            "-1",
            "0",
            "1",
            "2",
            "-2",
            "5",
            "33",
            "1025",
            "65536",
            "2147483647",
            "2147483648",
            "4294967296",
            "17592186044416",
            "9223372036854775807",
            "-9223372036854775808");
    private static final List<String> ODD = List.of(
            "0.5", "-0.0", "1e308", "-1e308", "5e-324", "18446744073709551615", "1e30", "NaN", "Infinity", "true");
    private static final List<Integer> EXTENTS = List.of(2, 2, 3, 1, 0, 2);

    private final byte[] choices;
    private final List<String> names = new ArrayList<>();
    private int next;
    private int steps;
    private int depth;

    private JobMaker(byte[] choices) {
        this.choices = choices;
    }

    static String job(byte[] choices) {
        return new JobMaker(choices).job().replace('\'', '"');
    }

    private String job() {
        String steps = list(1 + below(5), this::step);
        return "{'defaultDtype': '%s', 'steps': %s}".formatted(below(4) < 3 ? DType.FLOAT64 : dtype(), steps);
    }

    private String step() {
        String id = "s" + steps++;
        return below(8) == 7 && depth < 2 ? loop(id) : op(id);
    }

    /** Its next values are often its carried ones, in any order, since few others have the right type and shape. */
    private String loop(String id) {
        String carry = "{'%1$sa': %2$s, '%1$sb': %3$s}".formatted(id, operand(), operand());
        int outside = names.size();
        names.addAll(List.of("iteration", id + "a", id + "b"));
        depth++;
        String body = list(1 + below(3), this::step);
        depth--;
        Supplier<String> name = () -> pick(names.reversed());
        String next = "{'%1$sa': '%2$s', '%1$sb': '%3$s'}"
                .formatted(id, below(2) == 0 ? name.get() : id + "a", below(4) == 3 ? name.get() : id + "b");
        String until =
                below(4) == 3 ? ", 'allowUnconverged': %s, 'until': '%s'".formatted(below(2) == 0, name.get()) : "";
        names.subList(outside, names.size()).clear();
        names.add(id + "." + pick(List.of(id + "a", id + "b", "iterations")));
        return "{'id': '%s', 'op': 'loop', 'carry': %s, 'steps': %s, 'next': %s, 'maxIterations': %d%s}"
                .formatted(id, carry, body, next, 1 + below(3), until);
    }

    private String op(String id) {
        Op op = pick(Catalogue.ops());
        var fields = new StringJoiner(", ", "{", "}").add("'id': '%s', 'op': '%s'".formatted(id, op.name()));
        for (var operand : op.operands()) {
            if (operand.required() || below(2) == 1) {
                fields.add("'%s': %s"
                        .formatted(operand.name(), operand.list() ? list(1 + below(3), this::operand) : operand()));
            }
        }
        for (var option : op.options()) {
            if (option.required() || below(3) == 1) {
                fields.add(
                        "'%s': %s".formatted(option.name(), option(option.type().schema())));
            }
        }
        names.add(op.outputs().size() == 1 ? id : id + "." + pick(op.outputs()));
        return fields.toString();
    }

    private String option(Map<String, Object> schema) {
        if (schema.get("enum") instanceof List<?> words) {
            return "'" + pick(words) + "'";
        }
        return switch (String.valueOf(schema.get("type"))) {
            case "boolean" -> String.valueOf(below(2) == 0);
            case "integer" -> pick(WHOLE);
            case "number" -> number();
            default -> list(below(4), () -> pick(WHOLE));
        };
    }

    private String operand() {
        int kind = below(8);
        if (kind < 4 && !names.isEmpty()) {
            return "'" + pick(names.reversed()) + "'";
        }
        List<Integer> shape =
                Stream.generate(() -> pick(EXTENTS)).limit(below(4)).toList();
        if (kind % 4 == 3) {
            return nested(shape, this::number);
        }
        DType type = dtype();
        Supplier<String> element =
                type.isFloat() && below(4) == 3 ? this::number : () -> "" + below(type == DType.BOOL ? 2 : 3);
        return "{'dtype': '%s', 'shape': %s, 'data': %s}".formatted(type, shape, nested(shape, element));
    }

    private static String nested(List<Integer> shape, Supplier<String> element) {
        return shape.isEmpty()
                ? element.get()
                : list(shape.getFirst(), () -> nested(shape.subList(1, shape.size()), element));
    }

    private static String list(int count, Supplier<String> item) {
        return Stream.generate(item).limit(count).collect(Collectors.joining(", ", "[", "]"));
    }

    private String number() {
        return pick(below(3) < 2 ? WHOLE : ODD);
    }

    private DType dtype() {
        return pick(List.of(DType.values()));
    }

    private <T> T pick(List<T> items) {
        return items.get(below(items.size()));
    }

    private int below(int bound) {
        return next < choices.length ? Byte.toUnsignedInt(choices[next++]) % bound : 0;
    }
}
