package io.warpline.backend.cpu.sort;

import static java.lang.foreign.ValueLayout.JAVA_LONG;

import io.warpline.backend.Bindings;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** A stable radix sort of indices by their {@link OrderKey}s, off the heap. Each thread needs its own. */
final class KeyedIndices {
    /** A key and an index, and room to move both. */
    static final int BYTES_EACH = 4 * Long.BYTES;

    private static final int DIGITS = 256;
    /** Up to here, inserting each item costs less than counting digits. */
    private static final int SHORT = 48;

    private static final int ITEMS_PER_CHECKPOINT = 1 << 22;

    private final int keyBytes;
    private final Bindings bindings;
    private final long[] places = new long[DIGITS];
    private MemorySegment items;
    private MemorySegment spare;

    KeyedIndices(MemorySegment memory, int keyBytes, Bindings bindings) {
        this.keyBytes = keyBytes;
        this.bindings = bindings;
        items = memory.asSlice(0, memory.byteSize() / 2);
        spare = memory.asSlice(memory.byteSize() / 2);
    }

    long key(long at) {
        return items.getAtIndex(JAVA_LONG, 2 * at);
    }

    long index(long at) {
        return items.getAtIndex(JAVA_LONG, 2 * at + 1);
    }

    void set(long at, long key, long index) {
        put(items, at, key, index);
    }

    private static void put(MemorySegment to, long at, long key, long index) {
        to.setAtIndex(JAVA_LONG, 2 * at, key);
        to.setAtIndex(JAVA_LONG, 2 * at + 1, index);
    }

    /** Sorts the first {@code count} items. */
    void sort(long count) {
        if (count <= SHORT) {
            insertEach(count);
            return;
        }
        for (int digit = 0; digit < keyBytes; digit++) {
            sortByDigit(count, Byte.SIZE * digit);
        }
    }

    private void insertEach(long count) {
        for (long next = 1; next < count; next++) {
            long key = key(next);
            long index = index(next);
            long at = next;
            for (; at > 0 && Long.compareUnsigned(key, key(at - 1)) < 0; at--) {
                set(at, key(at - 1), index(at - 1));
            }
            set(at, key, index);
        }
    }

    private void sortByDigit(long count, int shift) {
        Arrays.fill(places, 0);
        for (long at = 0; at < count; at++) {
            places[digit(key(at), shift)]++;
        }
        if (places[digit(key(0), shift)] == count) {
            return;
        }
        long place = 0;
        for (int digit = 0; digit < DIGITS; digit++) {
            long seen = places[digit];
            places[digit] = place;
            place += seen;
        }
        for (long at = 0; at < count; at++) {
            if ((at + 1) % ITEMS_PER_CHECKPOINT == 0) {
                bindings.checkpoint();
            }
            put(spare, places[digit(key(at), shift)]++, key(at), index(at));
        }
        MemorySegment sorted = spare;
        spare = items;
        items = sorted;
    }

    private static int digit(long key, int shift) {
        return (int) (key >>> shift) & (DIGITS - 1);
    }
}
