package io.warpline.format.table.csv;

import io.warpline.format.table.Column;
import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TableOptions.Separator;
import io.warpline.format.table.csv.Row.Cell;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * Where the numbers of a text table lie, and what its columns are called.
 *
 * @param lastHeadingLine the line of the header or the title, after which all is data; 0 if there is neither
 * @param firstRow the sample's first row of data
 * @param indexColumns how many columns at the left are an unnamed index or an empty margin, and are not read
 * @param width the cells that each row has, with those of the index. Empty ones may follow
 * @param names of the columns after the index; none if there is no header
 */
record Layout(Sample sample, long lastHeadingLine, int firstRow, int indexColumns, int width, List<String> names) {
    /** What pandas calls an index that it has read as a column, and so writes. */
    private static final Pattern UNNAMED = Pattern.compile("|Unnamed: 0(\\.\\d+)?");

    static Layout of(Sample sample, TableOptions options) {
        HeaderSearch.Found found = new HeaderSearch(sample, options).run();
        int firstRow = found.firstRow();
        List<Row> data = sample.rows().subList(firstRow, sample.rows().size());
        Row header = found.header();
        // Some programs end every row with a separator.
        int used = data.stream().mapToInt(Row::usedSize).max().orElse(0);
        int width = Math.max(1, Math.min(sample.width(), Math.max(used, header == null ? 0 : header.usedSize())));
        if (header == null) {
            return new Layout(
                    sample,
                    found.lastHeadingLine(),
                    firstRow,
                    sample.hasQuotedRowNumbers(firstRow) ? 1 : 0,
                    width,
                    List.of());
        }

        int shift = header.size() == width - 1 && hasRowNames(sample, header, firstRow, options) ? 1 : 0;
        if (header.size() + shift < width || header.usedSize() > width) {
            throw unlikeTheRows(header, sample, options);
        }
        List<String> names = IntStream.range(0, width)
                .mapToObj(column -> column < shift ? "" : name(header.cell(column - shift)))
                .toList();
        int index = shift
                + (int) header.cells().stream()
                        .limit(width - shift)
                        .takeWhile(cell -> UNNAMED.matcher(cell.text()).matches())
                        .count();
        index = index == width ? 0 : index;
        if (options.columns() == null) {
            IntStream.range(0, index).forEach(column -> requireIndex(sample, header, column, firstRow, options));
        }
        return new Layout(sample, found.lastHeadingLine(), firstRow, index, width, names.subList(index, width));
    }

    /** R's write.table gives the column of row names no cell in the header, nor does pandas between spaces. */
    private static boolean hasRowNames(Sample sample, Row header, int firstRow, TableOptions options) {
        List<Cell> first = sample.column(0, firstRow);
        return !first.isEmpty()
                && (first.stream().allMatch(cell -> cell.quoted() || cell.isText())
                        || (Boolean.TRUE.equals(options.header())
                                && isBetweenBlanks(sample)
                                && first.stream().allMatch(Cell::isInteger))
                        || (first.size() > 1
                                && header.line() + 1
                                        == sample.rows().get(firstRow).line()
                                && HeaderSearch.countFrom(1, first)));
    }

    /** Between other separators, a header that lacks a cell has more likely lost a name. */
    private static boolean isBetweenBlanks(Sample sample) {
        return sample.separator() == Separator.SPACE || sample.separator() == Separator.TAB;
    }

    static Problem unlikeTheRows(Row header, Sample sample, TableOptions options) {
        int width = sample.width();
        return new Problem(
                Code.SHAPE_MISMATCH,
                "the table is ragged: its header, line %d, ends at column %d and its rows at column %d; mend it, or give %s if that line is a title%s."
                        .formatted(
                                header.line(),
                                header.size(),
                                width,
                                options.spelled(TableOptions.HEADER, "false"),
                                header.size() == width - 1
                                                && header.size() > 1
                                                && options.header() == null
                                                && isBetweenBlanks(sample)
                                        ? ", or %s if the first column numbers the rows"
                                                .formatted(options.spelled(TableOptions.HEADER, "true"))
                                        : ""));
    }

    /** An index holds integers, dates or words. Fractions under no name are more likely data whose name was forgotten.
     * So are integers that have a name one line higher, above a row of units. */
    private static void requireIndex(Sample sample, Row header, int column, int firstRow, TableOptions options) {
        boolean namedAbove = sample.rows().subList(0, firstRow).stream()
                .anyMatch(row -> row.line() + 1 == header.line()
                        && row.isWords()
                        && row.usedSize() == sample.width()
                        && row.cell(column).isText());
        if (sample.column(column, firstRow).stream()
                .anyMatch(cell -> cell.isValue() && (namedAbove || !cell.isInteger()))) {
            throw options.ambiguous(
                    TableOptions.COLUMNS,
                    "column %d has no name in the header, line %d, so it could be an index or data; name it there, or pick the others with %s."
                            .formatted(column + 1, header.line(), options.spelled(TableOptions.COLUMNS, "...")));
        }
    }

    private static String name(Cell cell) {
        String text = cell.text();
        // After a separator and a space, as in "a", "b", the parser takes quotes for text.
        boolean inQuotes = !cell.quoted() && text.length() > 1 && text.startsWith("\"") && text.endsWith("\"");
        return NameEscapes.unescaped(inQuotes ? text.substring(1, text.length() - 1) : text);
    }

    /** The columns after the index. */
    List<Column> columns() {
        return IntStream.range(0, width - indexColumns)
                .mapToObj(position -> {
                    boolean text = sample.isText(indexColumns + position);
                    String name = names.isEmpty() ? Integer.toString(position) : names.get(position);
                    return new Column(name, text ? "text" : "numbers", !text);
                })
                .toList();
    }

    /** Whether the header says more than where each column is. */
    boolean hasNames() {
        return !TableOptions.arePositions(names);
    }
}
