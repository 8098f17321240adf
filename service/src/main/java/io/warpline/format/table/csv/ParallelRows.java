package io.warpline.format.table.csv;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.table.Tasks;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Reads a large text table in parts, on several threads. A part that was cut inside a quoted cell ends with an open quote
 * and fails, so if none fails, every cut lay between two rows.
 */
final class ParallelRows {
    private static final int PART_BYTES = 1 << 20;

    /** Parts are joined after so many for each thread, which bounds the memory that they take besides the whole. */
    private static final int PARTS_A_THREAD = 4;

    /** The heap of a part's reader: the last page of its numbers, and so much for each column. */
    private static final int READER_BYTES = 80 << 10;

    private static final int COLUMN_BYTES = 17;

    private ParallelRows() {}

    /**
     * Gives nothing if the table must be read in order: if it is small, if it has one column, where an empty line depends on
     * those around it, or if it has a fault, whose line only that pass can name.
     *
     * @param sampleLength the characters that the heading lies within
     */
    static Optional<RowReader> read(
            CsvText text, int sampleLength, Layout layout, Supplier<RowReader> readers, BodyBudget budget) {
        // A character is at most three bytes, so the first part has the whole heading.
        List<CsvText> parts = text.parts(PART_BYTES + 3L * sampleLength);
        if (parts.size() == 1 || layout.width() == 1) {
            return Optional.empty();
        }
        int atOnce = Math.min(parts.size(), PARTS_A_THREAD * Tasks.THREADS);
        budget.allocator()
                .useHeap((long) Math.min(atOnce, Tasks.THREADS) * Character.BYTES * Records.MAX_CELL
                        + atOnce * (READER_BYTES + (long) COLUMN_BYTES * layout.width()));
        RowReader whole = readers.get();
        for (int first = 0; first < parts.size(); first += atOnce) {
            List<CsvText> batch = parts.subList(first, Math.min(first + atOnce, parts.size()));
            if (!readBatch(batch, first == 0, layout, readers, whole)) {
                whole.discard();
                return Optional.empty();
            }
        }
        if (whole.isInDoubt()) {
            whole.discard();
            return Optional.empty();
        }
        return Optional.of(whole);
    }

    /** Adds the rows of these parts to the whole, and says whether all were sound. */
    private static boolean readBatch(
            List<CsvText> parts, boolean headed, Layout layout, Supplier<RowReader> readers, RowReader whole) {
        RowReader[] rows = new RowReader[parts.size()];
        for (int part = 0; part < rows.length; part++) {
            rows[part] = headed && part == 0 ? readers.get() : readers.get().withoutHeading();
        }
        try {
            Tasks.runAll(
                    rows.length,
                    part -> Records.read(
                            parts.get((int) part).open(), layout.sample().separator(), true, rows[(int) part]));
            List.of(rows).forEach(whole::takeAll);
            return true;
        } catch (Problem | RowReader.OtherMark _) {
            List.of(rows).forEach(RowReader::discard);
            return false;
        }
    }
}
