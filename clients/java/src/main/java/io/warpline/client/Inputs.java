package io.warpline.client;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.regex.Pattern;

/** The tensors that are sent with a job, by their names. One that several steps read is sent once. */
final class Inputs {
    /** The part that holds the job's document, beside a part for each input. */
    static final String DOCUMENT_PART = "job";

    private static final Pattern NAME = Pattern.compile("\\w[\\w.-]{0,127}");

    private final Map<String, Tensor> byName = new LinkedHashMap<>();
    private final IdentityHashMap<Tensor, String> names = new IdentityHashMap<>();

    void add(String name, Tensor tensor) {
        if (!NAME.matcher(name).matches() || name.equals(DOCUMENT_PART)) {
            throw new IllegalArgumentException(
                    "an input's name has up to 128 letters, digits and _.- and is not \"job\"; found " + name);
        }
        if (byName.putIfAbsent(name, tensor) != null) {
            throw new IllegalArgumentException("the input " + name + " is given twice");
        }
        names.put(tensor, name);
    }

    /** The tensor's name. One that is not an input yet becomes one. */
    String nameOf(Tensor tensor) {
        String name = names.get(tensor);
        if (name == null) {
            name = "_input-" + byName.size();
            add(name, tensor);
        }
        return name;
    }

    Map<String, Tensor> byName() {
        return Collections.unmodifiableMap(byName);
    }
}
