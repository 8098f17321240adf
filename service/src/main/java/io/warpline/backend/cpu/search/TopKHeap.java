package io.warpline.backend.cpu.search;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.MemorySegment;

/**
 * One query's top k rows so far, in a binary heap with the worst at the root. A higher merit wins, and ties go to the
 * lower row. The heap lies in the kernel's workspace, since it can be as large as the corpus.
 */
final class TopKHeap {
    static final int ENTRY_BYTES = Double.BYTES + Long.BYTES;

    private final MemorySegment entries;
    private final long capacity;
    private long size;

    TopKHeap(MemorySegment entries) {
        this.entries = entries;
        this.capacity = entries.byteSize() / ENTRY_BYTES;
    }

    long size() {
        return size;
    }

    /** Whether a row belongs in the heap. One whose merit is NaN never does. */
    boolean wants(double merit, long row) {
        return size < capacity ? !Double.isNaN(merit) : beats(merit, row, 0);
    }

    /** Takes a row that it {@link #wants}. */
    void add(double merit, long row) {
        if (size == capacity) {
            replaceWorst(merit, row);
            return;
        }
        long place = size++;
        for (; place > 0 && !beats(merit, row, (place - 1) / 2); place = (place - 1) / 2) {
            put(place, merit((place - 1) / 2), row((place - 1) / 2));
        }
        put(place, merit, row);
    }

    void addAll(TopKHeap other) {
        for (long place = 0; place < other.size; place++) {
            if (wants(other.merit(place), other.row(place))) {
                add(other.merit(place), other.row(place));
            }
        }
    }

    void removeWorst() {
        size--;
        replaceWorst(merit(size), row(size));
    }

    /** The worst is at place 0. */
    double merit(long place) {
        return entries.getAtIndex(JAVA_DOUBLE, 2 * place);
    }

    long row(long place) {
        return entries.getAtIndex(JAVA_LONG, 2 * place + 1);
    }

    private void replaceWorst(double merit, long row) {
        long place = 0;
        for (long child = 1; child < size; child = 2 * place + 1) {
            if (child + 1 < size && beats(merit(child), row(child), child + 1)) {
                child++;
            }
            if (!beats(merit, row, child)) {
                break;
            }
            put(place, merit(child), row(child));
            place = child;
        }
        put(place, merit, row);
    }

    private boolean beats(double merit, long row, long place) {
        double other = merit(place);
        return merit > other || (merit == other && row < row(place));
    }

    private void put(long place, double merit, long row) {
        entries.setAtIndex(JAVA_DOUBLE, 2 * place, merit);
        entries.setAtIndex(JAVA_LONG, 2 * place + 1, row);
    }
}
