package io.warpline.web;

import io.warpline.op.Op;
import io.warpline.op.OperandField;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;

/** Writes the catalogue as OpenAPI paths, and as the manual's table. */
final class GeneratedDocs {
    private static final Map<OptionType<?>, String> NAMED_SCHEMAS = Map.of(
            OptionType.DTYPE,
            "Dtype",
            OptionType.INTEGERS,
            "Integers",
            OptionType.NUMBER,
            "Real",
            OptionType.NUMBERS,
            "Reals");
    /** Text that YAML 1.1 and 1.2 both read as itself without quotes. */
    private static final Pattern PLAIN =
            Pattern.compile("(?!(?:y|n|yes|no|on|off|true|false|null)$)[a-z$][A-Za-z0-9_]*");

    private record Field(String name, boolean required, Map<String, ?> schema) {}

    private GeneratedDocs() {}

    static String paths(List<Op> ops) {
        return ops.stream().map(GeneratedDocs::path).collect(Collectors.joining());
    }

    static String table(List<Op> ops) {
        var table = new StringBuilder("| Family | Op | Fields | Gives |\n|---|---|---|---|\n");
        String family = "";
        for (Op op : ops) {
            String fields = fields(op).stream()
                    .map(field -> (field.required() ? "`%s`" : "[`%s`]").formatted(field.name()))
                    .collect(Collectors.joining(", "));
            String outputs = op.outputs().size() == 1 ? "" : " (`" + String.join("`, `", op.outputs()) + "`)";
            String summary = op.summary().replaceAll("[|*]", "\\\\$0");
            table.append("| %s | `%s` | %s | %s%s |\n"
                    .formatted(op.family().equals(family) ? "" : op.family(), op.name(), fields, summary, outputs));
            family = op.family();
        }
        return table.toString();
    }

    private static String path(Op op) {
        Map<String, Object> properties = new LinkedHashMap<>();
        fields(op).forEach(field -> properties.put(field.name(), field.schema()));
        properties.putIfAbsent("kernel", Map.of("type", "string"));
        properties.putIfAbsent("block", Map.of("type", "integer"));
        List<String> required =
                fields(op).stream().filter(Field::required).map(Field::name).toList();
        String indent = " ".repeat(18);
        String id = Pattern.compile("_(.)")
                .matcher(op.name())
                .replaceAll(match -> match.group(1).toUpperCase(Locale.ROOT));
        return """

              /v1/ops/%s:
                post:
                  operationId: %s
                  tags: [%s]
                  summary: %s
                  description: %s
                  parameters: [{$ref: "#/components/parameters/Prefer"}, {$ref: "#/components/parameters/IdempotencyKey"}]
                  requestBody:
                    required: true
                    content:
                      application/json:
                        example: %s
                        schema:
                          title: %s
                          allOf:
                            - $ref: "#/components/schemas/CallOptions"
                            - type: object
            %s                  properties:
            %s      responses:
                    "200": {$ref: "#/components/responses/Job"}
                    "202": {$ref: "#/components/responses/Accepted"}
                    default: {$ref: "#/components/responses/Problem"}
            """.formatted(
                        op.name(),
                        yaml(id),
                        yaml(op.family()),
                        yaml(op.summary()),
                        yaml("Gives " + String.join(", ", op.outputs()) + ". For binary bodies, see runOp."),
                        yaml(JsonMapper.shared().readValue(op.example(), Map.class)),
                        Character.toUpperCase(id.charAt(0)) + id.substring(1) + "Request",
                        required.isEmpty() ? "" : indent + "required: " + yaml(required) + "\n",
                        properties.entrySet().stream()
                                .map(it -> indent + "  " + yaml(it.getKey()) + ": " + yaml(it.getValue()) + "\n")
                                .collect(Collectors.joining()));
    }

    private static List<Field> fields(Op op) {
        List<Field> fields = new ArrayList<>();
        for (OperandField operand : op.operands()) {
            Map<String, ?> schema =
                    operand.list() ? new TreeMap<>(Map.of("type", "array", "items", ref("Operand"))) : ref("Operand");
            fields.add(new Field(operand.name(), operand.required(), schema));
        }
        for (Option<?> option : op.options()) {
            // In OpenAPI 3.0 a reference takes a description only from inside allOf.
            String named = NAMED_SCHEMAS.get(option.type());
            Map<String, Object> schema =
                    new TreeMap<>(named == null ? option.type().schema() : Map.of("allOf", List.of(ref(named))));
            schema.put("description", option.description());
            fields.add(new Field(option.name(), option.required(), schema));
        }
        return fields;
    }

    private static Map<String, String> ref(String schema) {
        return Map.of("$ref", "#/components/schemas/" + schema);
    }

    /** A value on one line. The keys of a map with no order of its own are sorted. */
    private static String yaml(Object value) {
        return switch (value) {
            case Map<?, ?> map ->
                (map instanceof LinkedHashMap ? map : new TreeMap<>(map))
                        .entrySet().stream()
                                .map(it -> yaml(it.getKey()) + ": " + yaml(it.getValue()))
                                .collect(Collectors.joining(", ", "{", "}"));
            case List<?> list -> list.stream().map(GeneratedDocs::yaml).collect(Collectors.joining(", ", "[", "]"));
            case String text when PLAIN.matcher(text).matches() -> text;
            default -> JsonMapper.shared().writeValueAsString(value);
        };
    }
}
