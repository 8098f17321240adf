package io.warpline.format.value;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Operand;
import java.util.List;
import java.util.SequencedMap;

/** A value that has only the forms that it overrides, and says what it is when asked for another. */
public interface AbstractValue extends Value {
    /** What a message calls it: "a list", "the number 3". */
    String description();

    @Override
    default boolean isNull() {
        return false;
    }

    @Override
    default boolean hasFields() {
        return false;
    }

    @Override
    default SequencedMap<String, Value> fields() {
        throw isNot("a JSON object");
    }

    @Override
    default List<Value> items() {
        return List.of(this);
    }

    @Override
    default boolean isText() {
        return false;
    }

    @Override
    default String text() {
        throw isNot("a string");
    }

    @Override
    default Operand operand() {
        throw isNot("numbers, a typed tensor or a name");
    }

    default Problem isNot(String wanted) {
        return new Problem(Code.INVALID_ARGUMENT, "found " + description() + "; give " + wanted + ".");
    }
}
