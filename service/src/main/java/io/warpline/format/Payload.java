package io.warpline.format;

import io.warpline.format.value.Value;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;

/** The parsed content of a request's body, or of one of its parts. */
public sealed interface Payload {
    /** No bytes at all. */
    record Empty() implements Payload {}

    /** A JSON document, one binary tensor or a table. */
    record Single(Value value) implements Payload {}

    /** A part that holds a word, a number or a few of them, as a query parameter does. */
    record Text(Value value) implements Payload {}

    /** An {@code .npz} or safetensors file. A member of an unsupported type is refused only when it is used. */
    record Archive(SequencedMap<String, Value> members) implements Payload {}

    /** A multipart body. Each part is {@link Single}, {@link Text} or {@link Archive}. */
    record Form(List<Part> parts) implements Payload {}

    record Part(String name, Payload content) {
        /** The array in a part that {@code np.savez(f, x)} wrote. It has no name, so it takes the part's. */
        public Optional<Value> loneUnnamedMember() {
            return content instanceof Archive(var members) && members.size() == 1
                    ? Optional.ofNullable(members.get("arr_0"))
                    : Optional.empty();
        }
    }
}
