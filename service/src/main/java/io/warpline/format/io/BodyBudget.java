package io.warpline.format.io;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;

/** Counts what one request has used of its {@link Limits}, over all of its parts and archive members. */
public final class BodyBudget {
    /** A body puts only names and short texts on the heap, so these two limits bound its use of the heap. */
    public static final int MAX_ENTRIES = 1 << 16;

    private static final int MAX_CHARACTERS = 4 << 20;

    /** The approximate heap size of an entry: its name, its place in a map or two, and its value. */
    private static final int ENTRY_BYTES = 256;

    /** A name is kept as a string, and as bytes in the parser's table. */
    private static final int CHARACTER_BYTES = 5;

    private final Limits limits;
    private final HostAllocator allocator;
    private long contentBytes;
    private long inflatedBytes;
    private long jsonBytes;
    private int entries;
    private int characters;

    public BodyBudget(Limits limits, HostAllocator allocator) {
        this.limits = limits;
        this.allocator = allocator;
    }

    public Limits limits() {
        return limits;
    }

    public HostAllocator allocator() {
        return allocator;
    }

    /** Counts binary content, which an archive may have inflated. */
    public void spendContent(long bytes) {
        contentBytes += bytes;
        limits.requireBodySize(contentBytes);
    }

    /** Counts what a table's columns inflate to, on the way to the matrix that is counted as content. */
    public void spendInflation(long bytes) {
        limits.requireBodySize(bytes);
        inflatedBytes += bytes;
        limits.requireBodySize(inflatedBytes);
    }

    public void spendJson(long bytes) {
        jsonBytes += bytes;
        limits.requireJsonSize(jsonBytes);
    }

    /** Counts a field, string, part or member that stays on the heap. */
    public void spendEntry(String text) {
        if (++entries > MAX_ENTRIES) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the body has more fields, strings, parts and members than the limit of %d; send fewer."
                            .formatted(MAX_ENTRIES));
        }
        spendName(text);
    }

    /** Counts a text that stays on the heap, where something else bounds the number of them, as with a table's columns. */
    public void spendName(String text) {
        characters += text.length();
        if (characters > MAX_CHARACTERS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the body's names and texts have more characters than the limit of %d; shorten them."
                            .formatted(MAX_CHARACTERS));
        }
        allocator.useHeap(ENTRY_BYTES + (long) CHARACTER_BYTES * text.length());
    }
}
