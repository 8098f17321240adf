package io.warpline.onnx;

import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What names mean within one run of a {@link Block}. */
final class Frame {
    final Block block;
    final boolean isMain;

    /** The attributes of the call of the function that the block lies in. */
    final Map<String, Object> attributes;

    private final @Nullable Frame enclosing;
    private final Map<String, ModelValue> values = new HashMap<>();

    /** Opens the frame of the main graph. */
    Frame(Block block) {
        this(block, Map.of(), null, true);
    }

    /** Opens the frame of a function, which sees no other. */
    Frame(Block block, Map<String, Object> attributes) {
        this(block, attributes, null, false);
    }

    /** Opens the frame of a branch or of a loop's body. */
    Frame(Block block, Frame enclosing) {
        this(block, enclosing.attributes, enclosing, false);
    }

    private Frame(Block block, Map<String, Object> attributes, @Nullable Frame enclosing, boolean isMain) {
        this.block = block;
        this.attributes = attributes;
        this.enclosing = enclosing;
        this.isMain = isMain;
    }

    void define(String name, ModelValue value) {
        if (!name.isEmpty()) {
            if (block.readers().getOrDefault(name, 0) > 1) {
                value.share();
            }
            values.put(name, value);
        }
    }

    boolean defines(String name) {
        return values.containsKey(name);
    }

    /** Empty for an input that a node, or the caller of a function, has left out. */
    Optional<ModelValue> find(String name) {
        ModelValue value = values.get(name);
        return value == null && enclosing != null ? enclosing.find(name) : Optional.ofNullable(value);
    }
}
