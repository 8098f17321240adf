package io.warpline.web;

import io.warpline.format.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Values gathered from a query, a body and its parts, where a name may come only once. */
public final class NamedValues {
    private final Map<String, Value> values = new LinkedHashMap<>();

    public void add(String name, Value value) {
        if (values.putIfAbsent(name, value) != null) {
            throw new Problem(
                            Code.INVALID_ARGUMENT,
                            Problem.quote(name)
                                    + " is given twice; give it once, and a list with commas, as in axis=0,2.")
                    .inField(name);
        }
    }

    void addAll(Map<String, Value> more) {
        more.forEach(this::add);
    }

    /** Adds all of an archive, and so refuses it if any member has an unsupported type. */
    void addMembers(Map<String, Value> members) {
        members.forEach((name, member) -> Problem.blaming(name, member::operand));
        addAll(members);
    }

    /** Removes a value. JSON's null counts as none. */
    public Optional<Value> take(String name) {
        return Optional.ofNullable(values.remove(name)).filter(value -> !value.isNull());
    }

    /** Removes {@code arr_0}, {@code arr_1} and so on, which are what {@code np.savez} calls arrays with no names. */
    List<Value> takeUnnamedMembers() {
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
