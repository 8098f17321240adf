package io.warpline.format.value;

import java.util.List;

/** Values that came apart, and stand for one list. */
record ValueList(List<Value> items) implements AbstractValue {
    @Override
    public String description() {
        return "a list of " + items.size() + " tensors";
    }
}
