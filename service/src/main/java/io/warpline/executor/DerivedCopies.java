package io.warpline.executor;

import io.warpline.backend.DeviceMemory;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Consumer;

/**
 * Accounts for the data that kernels derive from a device's copies of stored tensors, such as a matrix's split form. It
 * can all be made again, so an idle copy counts as free memory and is the first to be evicted. This is part of a
 * {@link MemoryLedger}, under the same lock.
 */
final class DerivedCopies {
    /** No more are made of a tensor once they hold this many times its size: enough for its rows and its columns. */
    private static final int MOST_PER_TENSOR = 2;

    private record Key(ResidentCopy source, Record recipe) {}

    /** One derived copy. Until it is {@link #filled}, the one job that holds it may set {@link #memory}. */
    static final class Copy {
        private final Key key;
        final long bytes;
        DeviceMemory memory = DeviceMemory.NONE;
        boolean filled;
        private int holders;

        private Copy(Key key, long bytes) {
            this.key = key;
            this.bytes = bytes;
        }
    }

    /** The least recently used comes first. */
    private final SequencedMap<Key, Copy> copies = new LinkedHashMap<>();

    private final Consumer<DeviceMemory> discard;
    private long totalBytes;
    private long heldBytes;

    /** @param discard takes memory that the books no longer count */
    DerivedCopies(Consumer<DeviceMemory> discard) {
        this.discard = discard;
    }

    long totalBytes() {
        return totalBytes;
    }

    /** The bytes of those that a job is using, which can't be evicted. */
    long heldBytes() {
        return heldBytes;
    }

    /**
     * Gives a job that reads {@code source} a hold on the copy, or on a new one that it must fill. It gives nothing if
     * another job is filling the copy, or if a new one would need more than {@code freeBytes}.
     */
    Optional<Copy> hold(ResidentCopy source, Record recipe, long bytes, long freeBytes) {
        Key key = new Key(source, recipe);
        Copy copy = copies.get(key);
        if (copy == null) {
            if (bytes > freeBytes || source.derivedBytes >= MOST_PER_TENSOR * source.bytes) {
                return Optional.empty();
            }
            copy = new Copy(key, bytes);
            totalBytes += bytes;
            source.derivedBytes += bytes;
        } else if (!copy.filled) {
            return Optional.empty();
        }
        copies.putLast(key, copy);
        if (copy.holders++ == 0) {
            heldBytes += copy.bytes;
        }
        return Optional.of(copy);
    }

    /**
     * Ends a job's hold, once its lane has drained.
     *
     * @param written whether the job has filled the copy, if it was a new one
     */
    void release(Copy copy, boolean written) {
        if (--copy.holders == 0) {
            heldBytes -= copy.bytes;
        }
        copy.filled |= written;
        if (!copy.filled) {
            drop(copy);
        }
    }

    /** Evicts idle copies until all that are left take at most this much. */
    void shrinkTo(long bytes) {
        if (totalBytes > bytes) {
            for (Copy copy : List.copyOf(copies.values())) {
                if (totalBytes > bytes && copy.holders == 0) {
                    drop(copy);
                }
            }
        }
    }

    /** Drops what was derived from a copy that no job reads, and that is about to change or go. */
    void dropAllOf(ResidentCopy source) {
        if (source.derivedBytes > 0) {
            copies.values().stream()
                    .filter(copy -> copy.key.source.equals(source))
                    .toList()
                    .forEach(this::drop);
        }
    }

    private void drop(Copy copy) {
        copies.remove(copy.key);
        totalBytes -= copy.bytes;
        copy.key.source.derivedBytes -= copy.bytes;
        if (copy.memory.bytes() > 0) {
            discard.accept(copy.memory);
        }
    }
}
