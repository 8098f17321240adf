package io.warpline.onnx;

import static java.util.stream.Collectors.joining;

import io.warpline.onnx.catalogue.Operators;
import io.warpline.onnx.operator.Importer;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** Writes the manual's tables of ONNX operators. */
public final class OperatorTable {
    private OperatorTable() {}

    public static String markdown() {
        List<Importer> all = Operators.FAMILIES.stream()
                .flatMap(family -> family.importers().stream())
                .sorted(Comparator.comparing(Importer::name))
                .toList();
        StringBuilder text = new StringBuilder("These %d operators are imported, from opset %d to opset %d.\n\n"
                .formatted(
                        all.size() + OnnxModel.structuralOperators().size(),
                        Operators.FIRST_OPSET,
                        Operators.LAST_OPSET));
        text.append("| Family | Operators |\n|---|---|\n")
                .append(row("graphs", OnnxModel.structuralOperators().stream()));
        Operators.FAMILIES.forEach(family ->
                text.append(row(family.name(), family.importers().stream().map(Importer::name))));
        List<Importer> noted =
                all.stream().filter(importer -> !importer.note().isEmpty()).toList();
        if (!noted.isEmpty()) {
            text.append("\n| Operator | Note |\n|---|---|\n");
            noted.forEach(importer -> text.append("| `%s` | %s |\n".formatted(importer.name(), importer.note())));
        }
        return text.toString();
    }

    private static String row(String family, Stream<String> names) {
        return "| %s | %s |\n"
                .formatted(family, names.sorted().map(name -> "`" + name + "`").collect(joining(", ")));
    }
}
