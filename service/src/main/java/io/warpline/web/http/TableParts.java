package io.warpline.web.http;

import io.warpline.format.Payload;
import io.warpline.format.TableFile;
import io.warpline.format.table.TableOptions;
import io.warpline.format.value.Value;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Reads the tables in a body with the options that the request gives for them: {@code columns} for every table, or {@code
 * a.columns} for the part {@code a}. A request with no table keeps those fields, so its route refuses or uses them.
 */
public final class TableParts {
    private TableParts() {}

    /** The same body with its tables read. Their options are taken out of it, and out of the query. */
    static Payload read(Payload body, NamedValues query) {
        return switch (body) {
            case Payload.Single(TableFile table) -> new Payload.Single(table.read(takeOptions(query)));
            case Payload.Form form
            when form.parts().stream().anyMatch(part -> table(part).isPresent()) -> read(form.parts(), query);
            default -> body;
        };
    }

    /** Takes the options of a table that is the whole body. */
    public static TableOptions takeOptions(NamedValues query) {
        return TableOptions.of("", take("", query));
    }

    private static Payload read(List<Payload.Part> parts, NamedValues query) {
        Set<String> optionNames = new HashSet<>(TableOptions.NAMES);
        parts.stream()
                .filter(part -> table(part).isPresent())
                .forEach(part -> TableOptions.NAMES.forEach(option -> optionNames.add(part.name() + "." + option)));
        List<Payload.Part> others = new ArrayList<>();
        for (Payload.Part part : parts) {
            if (optionNames.contains(part.name()) && table(part).isEmpty()) {
                query.add(part);
            } else {
                others.add(part);
            }
        }
        Map<String, Value> shared = take("", query);
        others.replaceAll(part -> table(part)
                .map(table -> {
                    Map<String, Value> given = new HashMap<>(shared);
                    given.putAll(take(part.name() + ".", query));
                    Value read =
                            Problem.blaming(part.name(), () -> table.read(TableOptions.of(part.name() + ".", given)));
                    return new Payload.Part(part.name(), new Payload.Single(read));
                })
                .orElse(part));
        return new Payload.Form(others);
    }

    private static Optional<TableFile> table(Payload.Part part) {
        return part.content() instanceof Payload.Single(TableFile table) ? Optional.of(table) : Optional.empty();
    }

    private static Map<String, Value> take(String prefix, NamedValues fields) {
        Map<String, Value> given = new HashMap<>();
        TableOptions.NAMES.forEach(option -> fields.take(prefix + option).ifPresent(value -> given.put(option, value)));
        return given;
    }
}
