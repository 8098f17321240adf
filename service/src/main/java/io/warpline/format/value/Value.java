package io.warpline.format.value;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.Consumer;

/**
 * Something that a client sent: a JSON value, a query parameter, a multipart part or an archive's member. What it means
 * depends on the field that it is given for ({@code 12} in a query can be a number or a name), so the reader asks for
 * the form that it needs. Each method throws a {@link Problem} that says what was found if the
 * value has no such form.
 */
public interface Value {
    /** A tensor, as if it had come in a binary format. */
    static Value of(HostTensor tensor) {
        return new TensorValue(tensor);
    }

    /** Several values as one, as if they had come in a JSON array. */
    static Value of(List<Value> items) {
        return new ValueList(List.copyOf(items));
    }

    /** Several values as one, as if they had come in a JSON object. */
    static Value of(SequencedMap<String, Value> fields) {
        return new ValueMap(fields);
    }

    /** Whether this is JSON's {@code null}, which stands for a field that was left out. */
    default boolean isNull() {
        return false;
    }

    /** Whether this is a JSON object. */
    default boolean hasFields() {
        return false;
    }

    /** Whether this is a JSON object of named fields, as opposed to a typed tensor. */
    default boolean isDocument() {
        if (!hasFields() || fields().containsKey("data") || fields().containsKey("base64")) {
            return false;
        }
        return !(fields().containsKey("dtype") && fields().containsKey("real") && fields().containsKey("imag"));
    }

    /** A JSON object's members, in order. */
    default SequencedMap<String, Value> fields() {
        throw isNot("a JSON object");
    }

    /**
     * The items of a JSON array, of a query's {@code 0,2}, or of a tensor of rank 1. Any other value is a list of one.
     */
    default List<Value> items() {
        return List.of(this);
    }

    /**
     * The number, flag or string in a JSON array of one, or else this value. R has no scalars, so by default its
     * jsonlite writes {@code "k": [2]}.
     */
    default Value unboxed() {
        return this;
    }

    /** Whether {@link #text} has an answer. */
    default boolean isText() {
        return false;
    }

    /** A JSON string, or the text of a parameter or part. */
    default String text() {
        throw isNot("a string");
    }

    /** A name, bare values or a typed tensor. Options that are numbers or flags are read as bare values too. */
    default Operand operand() {
        throw isNot("numbers, a typed tensor or a name");
    }

    /**
     * As {@link #operand()}, but a number of a typed tensor that is too large for its float type becomes infinite. The
     * problem that would have been thrown goes to {@code onOverflow}.
     */
    default Operand operand(Consumer<Problem> onOverflow) {
        return operand();
    }

    /** The names of a table's columns. Any other value has none. */
    default List<String> columnNames() {
        return List.of();
    }

    /** What a message calls this value: "a list", "the number 3". */
    String description();

    /** The problem to throw when this value is asked for a form that it does not have. */
    default Problem isNot(String wanted) {
        return new Problem(Code.INVALID_ARGUMENT, "found " + description() + "; give " + wanted + ".");
    }
}
