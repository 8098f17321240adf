package io.warpline.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/** Sorts one call's texts by length into groups, each of which goes through the model with little padding. */
final class LengthGroups {
    /**
     * @param rows the places of its texts in the call
     * @param width the length that they are padded to
     */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Group(long[] rows, int width) {}

    private static final int MIN_WIDTH = 8;

    /** The most tokens of a group, with its padding. This bounds the memory of a pass. */
    private static final int MAX_TOKENS = 8192;

    /** Another pass pays only if it saves this many tokens of padding. */
    private static final int MIN_SAVING = 256;

    private LengthGroups() {}

    /** Rounds up to 8, 12, 16, 24 and so on. Calls of one width can share a pass, and a plan. */
    static int width(int length, int limit) {
        int unit = Math.max(Integer.highestOneBit(length) / 2, 1);
        return Math.min(Math.max(Math.ceilDiv(length, unit) * unit, MIN_WIDTH), limit);
    }

    static List<Group> of(int[] lengths, int limit) {
        long[] order = IntStream.range(0, lengths.length)
                .boxed()
                .sorted(Comparator.comparingInt(row -> -lengths[row]))
                .mapToLong(row -> row)
                .toArray();
        List<Group> groups = new ArrayList<>();
        for (int first = 0; first < order.length; ) {
            int width = width(lengths[(int) order[first]], limit);
            int end = first + 1;
            while (end < order.length
                    && (long) (end - first + 1) * width <= MAX_TOKENS
                    && (long) (width - width(lengths[(int) order[end]], limit)) * (order.length - end) < MIN_SAVING) {
                end++;
            }
            groups.add(new Group(Arrays.copyOfRange(order, first, end), width));
            first = end;
        }
        return groups;
    }
}
