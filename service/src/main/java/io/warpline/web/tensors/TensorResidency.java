package io.warpline.web.tensors;

import io.warpline.executor.ExecutorPool;
import io.warpline.tensor.TensorSource;
import tools.jackson.core.JsonGenerator;

/** The one part of a tensor's info that the records don't have: the devices that hold a copy. */
record TensorResidency(ExecutorPool pool) {
    void write(TensorSource.Key key, JsonGenerator json) {
        json.writeArrayPropertyStart("devices");
        pool.executors().stream()
                .filter(executor -> executor.holds(key))
                .forEach(executor -> json.writeString(executor.device().id()));
        json.writeEndArray();
    }
}
