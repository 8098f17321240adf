package io.warpline.backend.cuda.worker;

import io.warpline.primitive.UserKernel.Pointer;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/**
 * Places a launch's buffers in an arena, with a gap before the first, between each two, and after the last. A gap is filled with
 * a known byte, and begins right after a buffer's last byte. Its first half guards that buffer, and its second half the next.
 */
final class GuardedLayout {
    /** The least that is guarded on each side of a buffer. */
    static final int GUARD_BYTES = 4096;

    /** As {@code cudaMalloc} aligns. */
    private static final int ALIGNMENT = 256;

    /** @param filler what each of its bytes holds */
    record Gap(int index, long offset, int bytes, byte filler) {}

    /** @param distance from the buffer to the nearest byte that changed; 0 if they touch */
    record Overrun(Pointer buffer, boolean isPastEnd, int distance) {}

    private final List<Pointer> buffers;
    private final long[] offsets;
    private final List<Gap> gaps;

    GuardedLayout(List<Pointer> buffers) {
        this.buffers = buffers;
        offsets = new long[buffers.size() + 1];
        for (int index = 0; index < offsets.length; index++) {
            offsets[index] = Math.ceilDiv(endBefore(index) + 2L * GUARD_BYTES, ALIGNMENT) * ALIGNMENT;
        }
        gaps = buffers.isEmpty()
                ? List.of()
                : IntStream.range(0, offsets.length).mapToObj(this::gap).toList();
    }

    private long endBefore(int index) {
        return index == 0 ? 0 : offsets[index - 1] + buffers.get(index - 1).bytes();
    }

    /**
     * Nearby gaps have different fillers, so that copying from one into another shows. As floats they are tiny and negative, and
     * smaller for later arguments, which are usually the outputs, so that adding an input's filler to an output's shows too.
     */
    private Gap gap(int index) {
        return new Gap(index, endBefore(index), (int) (offsets[index] - endBefore(index)), (byte) (0xAF - index % 15));
    }

    long bytes() {
        return offsets[buffers.size()];
    }

    /** Where the buffer with this index begins. */
    long offset(int index) {
        return offsets[index];
    }

    /** In the order of their addresses. */
    List<Gap> gaps() {
        return gaps;
    }

    /** Finds a write in what a gap holds after a launch. One that runs through the whole gap is put down to the earlier buffer. */
    Optional<Overrun> overrun(Gap gap, byte[] held) {
        int first = 0;
        while (first < held.length && held[first] == gap.filler) {
            first++;
        }
        if (first == held.length) {
            return Optional.empty();
        }
        int last = held.length - 1;
        while (held[last] == gap.filler) {
            last--;
        }
        int beforeNext = held.length - 1 - last;
        boolean isPastEnd = gap.index == buffers.size() || (gap.index > 0 && first <= beforeNext);
        return Optional.of(
                isPastEnd
                        ? new Overrun(buffers.get(gap.index - 1), true, first)
                        : new Overrun(buffers.get(gap.index), false, beforeNext));
    }
}
