package io.warpline.lab;

import com.fasterxml.jackson.annotation.JsonProperty;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.problem.Problem;
import java.util.List;

/** A setting of an experiment. Every one is bounded, and has a default. */
public sealed interface Parameter<T> {
    String name();

    String description();

    @JsonProperty("default")
    T defaultValue();

    /** Takes its value from a request, or else gives the default. */
    T read(Fields fields);

    /** A whole number within limits. */
    record Bounded(String name, String description, int minimum, Integer defaultValue, int maximum)
            implements Parameter<Integer> {
        @Override
        public Integer read(Fields fields) {
            long value = fields.take(name, OptionType.INTEGER).orElse((long) defaultValue);
            if (value < minimum || value > maximum) {
                throw Problem.invalid(
                        name, "%s must be from %d to %d, not %d.".formatted(name, minimum, maximum, value));
            }
            return (int) value;
        }
    }

    /** One of a few words, of which the first is the default. */
    record Choice(String name, String description, List<String> choices) implements Parameter<String> {
        @Override
        public String defaultValue() {
            return choices.getFirst();
        }

        @Override
        public String read(Fields fields) {
            String value = fields.take(name, OptionType.TEXT).orElse(defaultValue());
            if (!choices.contains(value)) {
                throw Problem.invalid(
                        name,
                        "%s must be %s, not %s.".formatted(name, String.join(" or ", choices), Problem.quote(value)));
            }
            return value;
        }
    }
}
