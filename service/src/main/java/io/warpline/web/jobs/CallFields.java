package io.warpline.web.jobs;

import io.warpline.format.Payload;
import io.warpline.format.value.Value;
import io.warpline.web.http.NamedValues;
import io.warpline.web.http.RequestDecoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The fields of a call of one op or program, gathered from the query, the body and the parts. Archives come last, in
 * {@link #assignArchives}, because a program's parameters are known only once its {@code version} has been read.
 */
final class CallFields {
    private final NamedValues fields;
    private final List<Payload.Part> archives = new ArrayList<>();
    private @Nullable Value lone;

    /** @param isDocument whether a JSON body holds the fields, as opposed to being one array */
    CallFields(RequestDecoder decoder, Predicate<Value> isDocument) {
        fields = decoder.query();
        switch (decoder.body()) {
            case Payload.Single(Value value) when isDocument.test(value) -> fields.addAll(value.fields());
            case Payload.Single(Value value) -> lone = value;
            case Payload.Archive archive -> archives.add(new Payload.Part("", archive));
            case Payload.Form form -> {
                for (Payload.Part part : form.parts()) {
                    if (part.content() instanceof Payload.Archive) {
                        archives.add(part);
                    } else {
                        fields.add(part);
                    }
                }
            }
            case Payload.Empty _, Payload.Text _ -> {}
        }
    }

    NamedValues fields() {
        return fields;
    }

    /** A body that is one array, and so has no name. */
    @Nullable
    Value lone() {
        return lone;
    }

    /** Makes an archive in the part {@code name} one field, whose members are the archive's. */
    void nestArchive(String name) {
        for (Payload.Part part : List.copyOf(archives)) {
            if (part.name().equals(name) && part.content() instanceof Payload.Archive(var members)) {
                fields.add(name, Value.of(members));
                archives.remove(part);
            }
        }
    }

    /** Makes a field of each member of the archives. An array with no name takes its part's. */
    void addArchives() {
        for (Payload.Part part : archives) {
            part.loneUnnamedMember().ifPresentOrElse(member -> fields.add(part.name(), member), () -> fields.add(part));
        }
    }

    /**
     * Gives the archives' members to the operands.
     *
     * @param oneList whether the only operand is a list, which then takes all the members that have no names
     */
    void assignArchives(List<String> operands, boolean oneList) {
        for (Payload.Part part : archives) {
            // As in a=@weights.safetensors: the part says which operand it is, where its one member does not.
            if (part.content() instanceof Payload.Archive(var members)
                    && members.size() == 1
                    && operands.contains(part.name())
                    && !operands.contains(members.firstEntry().getKey())) {
                fields.addMembers(Map.of(part.name(), members.firstEntry().getValue()));
            } else {
                fields.add(part);
            }
        }
        List<Value> unnamed = fields.takeUnnamedMembers();
        if (!unnamed.isEmpty()) {
            fields.addByPosition(oneList ? List.of(Value.of(unnamed)) : unnamed, operands);
        }
    }
}
