package io.warpline.format.value;

import java.util.List;

/** Values that arrived separately and stand for one list, such as the operands of {@code concat}. */
public record ValueList(List<Value> items) implements Value {
    @Override
    public String description() {
        return "a list of " + items.size() + " tensors";
    }
}
