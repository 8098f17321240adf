package io.warpline.format.value;

import io.warpline.format.io.BodyBudget;
import io.warpline.problem.Problem;
import io.warpline.tensor.Operand;
import java.util.Collections;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A JSON object. As an operand it is a bare complex number, or a typed tensor, which is built once. */
public final class JsonObjectValue implements Value {
    private final SequencedMap<String, Value> fields;
    private final BodyBudget budget;
    private @Nullable TensorValue tensor;

    public JsonObjectValue(SequencedMap<String, Value> fields, BodyBudget budget) {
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
        return bareComplex().orElseGet(() -> tensor().operand());
    }

    @Override
    public Operand operand(Consumer<Problem> onOverflow) {
        return bareComplex().orElseGet(() -> tensor().operand(onOverflow));
    }

    private Optional<Operand> bareComplex() {
        return JsonTensorReader.bareComplex(fields).map(Operand.class::cast);
    }

    private TensorValue tensor() {
        if (tensor == null) {
            tensor = JsonTensorReader.read(fields, budget);
        }
        return tensor;
    }
}
