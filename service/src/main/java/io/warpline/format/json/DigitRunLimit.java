package io.warpline.format.json;

import io.warpline.format.io.BlockStream;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.io.IOException;
import java.io.InputStream;

/**
 * Refuses an endless number. Jackson gathers all of a number on the heap before it checks the length, and the setting
 * that would stop it would stop long base64 strings too. So this looks for what base64 of real data can't be: block
 * after block of nothing but decimal digits.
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
