package io.warpline.format.table.csv;

import io.warpline.format.table.csv.HeaderSearch.Found;
import io.warpline.format.table.csv.Row.Cell;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the header that pandas writes for columns of several levels, as after {@code agg} or {@code pivot_table}: a row for
 * each level, which may hold numbers, and then one with the index's names if it has any. The last level gives the names.
 *
 * <pre>
 * ,sales,sales
 * year,2020,2021
 * city,,
 * </pre>
 */
final class StackedHeader {
    private static final int MAX_LEVELS = 4;

    private StackedHeader() {}

    /** Null if the table does not begin so. */
    static @Nullable Found find(Sample sample) {
        List<Row> rows = sample.rows();
        if (rows.size() < 3
                || !rows.getFirst().isWords()
                || !rows.getFirst().cell(0).isEmpty()) {
            return null;
        }
        int index =
                (int) rows.getFirst().cells().stream().takeWhile(Cell::isEmpty).count();
        int levels = (int) rows.stream()
                .limit(Math.min(MAX_LEVELS, rows.size() - 1))
                .takeWhile(row -> row.size() == sample.width() && isLevel(row, index))
                .count();
        if (levels < 2) {
            return null;
        }
        // Rows of data look like levels too, so something must show that these are none.
        boolean repeats =
                rows.getFirst().cells().stream().skip(index).distinct().count() < sample.width() - index;
        Row last = rows.get(levels - 1);
        Row next = rows.get(levels);
        if (namesTheIndex(next, index, sample.width())
                && (last.isWords() || last.cell(0).isEmpty() || !sample.isText(0) || (repeats && levels == 2))) {
            List<Cell> names = Stream.concat(
                            next.cells().stream().limit(index),
                            last.cells().stream().skip(index))
                    .toList();
            return new Found(new Row(next.line(), names), levels + 1, next.line());
        }
        int unnamed = (int) rows.stream()
                .limit(levels)
                .takeWhile(row -> row.cell(0).isEmpty())
                .count();
        Row header = rows.get(unnamed - 1);
        return repeats
                        && header.hasValue()
                        && sample.column(0, unnamed).stream().noneMatch(Cell::isEmpty)
                ? new Found(header, unnamed, header.line())
                : null;
    }

    private static boolean isLevel(Row row, int index) {
        return !row.cell(0).isValue()
                && row.cells().stream().skip(index).allMatch(cell -> cell.isText() || cell.isValue());
    }

    private static boolean namesTheIndex(Row row, int index, int width) {
        return row.size() == width && row.usedSize() == index && row.isWords();
    }
}
