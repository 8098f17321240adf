package io.warpline.op;

import io.warpline.format.value.Value;
import io.warpline.problem.Problem;

/** A field of an op that takes a plain value, such as an axis. The description says what its absence means. */
public record Option<T>(String name, OptionType<T> type, boolean required, String description) {
    public static <T> Option<T> required(String name, OptionType<T> type, String description) {
        return new Option<>(name, type, true, description);
    }

    public static <T> Option<T> optional(String name, OptionType<T> type, String description) {
        return new Option<>(name, type, false, description);
    }

    public T read(Value value) {
        return Problem.blaming(name, () -> type.read(name, value));
    }
}
