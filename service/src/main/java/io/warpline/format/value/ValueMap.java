package io.warpline.format.value;

import java.util.SequencedMap;

/** Values that arrived separately and stand for one JSON object, such as the inputs of an inference. */
record ValueMap(SequencedMap<String, Value> fields) implements Value {
    @Override
    public String description() {
        return "an object";
    }

    @Override
    public boolean hasFields() {
        return true;
    }
}
