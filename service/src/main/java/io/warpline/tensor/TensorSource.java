package io.warpline.tensor;

import java.lang.foreign.MemorySegment;
import java.util.Optional;

/**
 * One version of a stored tensor, or a constant of a saved program. It stays readable, and the same, whatever is written to
 * its name later.
 */
public interface TensorSource {
    /** The tensor that this is a version of. */
    record Key(String tenant, String name) {}

    /** Receives a range of a tensor's dense bytes. Where two ranges overlap, the later one wins. */
    @FunctionalInterface
    interface Sink {
        /** Copies {@code bytes}, which are valid during this call only. */
        void accept(long offset, MemorySegment bytes);
    }

    Key key();

    /** Rises with every write, and is never used again for this key. */
    long version();

    TensorType type();

    /** Whether it is a scratch tensor. Clients give those a new name each time, so caches should not go by the name. */
    default boolean isScratch() {
        return false;
    }

    /** Where this version is, if it is a job's result that has not left its device. That device need not upload it. */
    default Optional<DeviceTensor> onDevice() {
        return Optional.empty();
    }

    /**
     * Gives every byte to {@code sink}.
     *
     * @throws io.warpline.problem.Problem if the data is damaged; what the sink has taken is then worthless
     */
    void read(Sink sink);

    /** Whether only appends and row updates have been made since {@code earlier}. It does not wait for storage. */
    default boolean hasChangesSince(long earlier) {
        return false;
    }

    /**
     * Gives {@code sink} what turns a copy of the version {@code earlier} into this one, as {@link #read} does. If a
     * restore has undone that version, this is every byte.
     */
    default void readChangesSince(long earlier, Sink sink) {
        read(sink);
    }
}
