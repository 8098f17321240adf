package io.warpline.web.http;

import io.warpline.format.Payload;
import io.warpline.format.value.Value;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A request's fields by name, collected from its query, body and parts. A name may come only once. */
public final class NamedValues {
    private final Map<String, Value> values = new LinkedHashMap<>();

    public void add(String name, Value value) {
        if (values.putIfAbsent(name, value) != null) {
            throw Problem.invalid(
                    name,
                    Problem.quote(name) + " is given twice; give it once, and a list with commas, as in axis=0,2.");
        }
    }

    public void add(Payload.Part part) {
        switch (part.content()) {
            case Payload.Single(Value value) -> add(part.name(), value);
            case Payload.Text(Value value) -> add(part.name(), value);
            case Payload.Archive archive -> addMembers(archive.members());
            case Payload.Empty _, Payload.Form _ -> {}
        }
    }

    /** Adds values that came with no names, in order, as those of the operands that are not given otherwise. */
    public void addByPosition(List<Value> unnamed, List<String> operands) {
        List<String> free =
                operands.stream().filter(name -> !values.containsKey(name)).toList();
        if (unnamed.size() > free.size()) {
            throw Problem.invalid(
                    "arr_" + free.size(),
                    "no operand is left for the member arr_%d; drop it, or name each array, as in np.savez(f, x=x)."
                            .formatted(free.size()));
        }
        for (int i = 0; i < unnamed.size(); i++) {
            add(free.get(i), unnamed.get(i));
        }
    }

    public void addAll(Map<String, Value> more) {
        more.forEach(this::add);
    }

    /** Adds all of an archive, and so refuses it if any member has an unsupported type. */
    public void addMembers(Map<String, Value> members) {
        members.forEach((name, member) -> Problem.blaming(name, member::operand));
        addAll(members);
    }

    /** Removes a value. JSON's null counts as none. */
    public Optional<Value> take(String name) {
        return Optional.ofNullable(values.remove(name)).filter(value -> !value.isNull());
    }

    /** Removes {@code arr_0}, {@code arr_1} and so on, which are what {@code np.savez} calls arrays with no names. */
    public List<Value> takeUnnamedMembers() {
        List<Value> unnamed = new ArrayList<>();
        for (Value next = values.remove("arr_0"); next != null; next = values.remove("arr_" + unnamed.size())) {
            unnamed.add(next);
        }
        return unnamed;
    }

    /** All that has not been taken. */
    public Map<String, Value> rest() {
        return values;
    }
}
