package io.warpline.format;

import io.warpline.problem.Problem;
import io.warpline.tensor.Operand;
import java.util.Collections;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A JSON object. As an operand it is a typed tensor, which is built once. */
final class ObjectValue implements Found {
    private final SequencedMap<String, Value> fields;
    private final Budget budget;
    private @Nullable TensorValue tensor;

    ObjectValue(SequencedMap<String, Value> fields, Budget budget) {
        this.fields = Collections.unmodifiableSequencedMap(fields);
        this.budget = budget;
    }

    @Override
    public String description() {
        return "an object";
    }

    @Override
    public boolean hasFields() {
        return true;
    }

    @Override
    public SequencedMap<String, Value> fields() {
        return fields;
    }

    @Override
    public Operand operand() {
        return tensor().operand();
    }

    @Override
    public Operand operand(Consumer<Problem> onOverflow) {
        return tensor().operand(onOverflow);
    }

    private TensorValue tensor() {
        if (tensor == null) {
            tensor = TypedJson.read(fields, budget);
        }
        return tensor;
    }
}
