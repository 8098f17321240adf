package io.warpline.format.json;

import io.warpline.format.io.BlockStream;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.io.InputStream;

/**
 * An input stream that refuses an endless run of digits in JSON. Jackson buffers a whole number on the heap before it
 * checks the length, and the setting that would prevent that would refuse long base64 strings too. Real base64 never
 * holds block after block of digits alone, so only numbers are caught.
 */
final class DigitRunLimit extends BlockStream {
    private static final int MAX_DIGITS = 1 << 20;

    private final InputStream in;
    private final HostAllocator memory;
    private long digits;
    private long longest;

    DigitRunLimit(InputStream in, HostAllocator memory) {
        this.in = in;
        this.memory = memory;
    }

    @Override
    protected int readBlock(byte[] buffer, int offset, int length) throws IOException {
        int count = in.read(buffer, offset, length);
        for (int i = offset; i < offset + count; i++) {
            // A zero byte is half of a digit in UTF-16.
            if (buffer[i] != 0 && (buffer[i] < '0' || buffer[i] > '9')) {
                digits = 0;
                return count;
            }
        }
        digits += Math.max(count, 0);
        if (digits > MAX_DIGITS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the JSON has a run of more digits than the limit of %d; is a separator missing?"
                            .formatted(MAX_DIGITS));
        }
        if (digits > longest) {
            memory.useHeap(Character.BYTES * (digits - longest));
            longest = digits;
        }
        return count;
    }
}
