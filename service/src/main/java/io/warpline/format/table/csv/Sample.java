package io.warpline.format.table.csv;

import io.warpline.format.table.TableOptions.Separator;
import io.warpline.format.table.csv.CellScanner.Kind;
import io.warpline.format.table.csv.Row.Cell;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The start of a text table, split by one separator: its rows, their usual width, and which columns hold numbers. */
final class Sample {
    private final @Nullable Separator separator;
    private final Row.Splitter splitter;
    private final List<Row> rows = new ArrayList<>();
    private final NavigableMap<Long, String> comments = new TreeMap<>();
    private final Map<Integer, List<List<Cell>>> columnsFromRow = new HashMap<>();
    private final int width;
    private final BitSet numbers = new BitSet();
    private final BitSet texts = new BitSet();

    /** @param separator null if each line is one cell */
    Sample(String start, @Nullable Separator separator) {
        this.separator = separator;
        this.splitter = new Row.Splitter(separator);
        Records.read(new StringReader(start), separator, false, splitter.listener(this::add, this::addComment));
        this.width = usualWidth();
        List<Row> full = rows.stream().filter(row -> row.size() == width).toList();
        List<Row> valued = full.stream().filter(Row::hasValue).toList();
        // With no number anywhere, the first row is the header, and says nothing of its columns.
        classify(valued.isEmpty() ? full.stream().skip(1).toList() : valued);
    }

    /** pandas writes a missing value in a table of one column as two quotes. Any other row of empty cells is no row. */
    private void add(Row row) {
        if (row.usedSize() > 0 || (row.size() == 1 && row.cell(0).quoted())) {
            rows.add(row);
        }
    }

    private void addComment(String text, long line) {
        comments.put(line, text);
    }

    /** The commonest width, and of equals the first. Titles do not count. */
    private int usualWidth() {
        Map<Integer, Integer> counts = new LinkedHashMap<>();
        rows.stream()
                .filter(row -> row.hasValue() || row.size() > 1)
                .forEach(row -> counts.merge(row.size(), row.hasValue() ? 2 : 1, Integer::sum));
        return counts.entrySet().stream()
                .reduce((best, next) -> next.getValue() > best.getValue() ? next : best)
                .map(Map.Entry::getKey)
                .orElse(1);
    }

    private void classify(List<Row> voters) {
        for (int column = 0; column < width; column++) {
            int values = 0;
            int words = 0;
            for (Row row : voters) {
                values += row.cell(column).isValue() ? 1 : 0;
                words += row.cell(column).isText() ? 1 : 0;
            }
            texts.set(column, words > values);
            numbers.set(column, values > 0 && words <= values);
        }
    }

    @Nullable
    Separator separator() {
        return separator;
    }

    /** Those that are neither empty nor comments. */
    List<Row> rows() {
        return rows;
    }

    /** The comments, by their lines. */
    NavigableMap<Long, String> comments() {
        return comments;
    }

    /** The parts of a table share this, from their threads. */
    synchronized Row split(String text, long line) {
        return splitter.split(text, line);
    }

    int width() {
        return width;
    }

    /** Whether a column holds more text than numbers. */
    boolean isText(int column) {
        return texts.get(column);
    }

    /** Whether a column has no numbers from a row on, so that true and false in it are no stray words. */
    boolean mayHoldBools(int column, int firstRow) {
        return column(column, firstRow).stream().noneMatch(cell -> cell.kind() == Kind.NUMBER);
    }

    boolean hasNumbers() {
        return !numbers.isEmpty();
    }

    boolean hasText() {
        return !texts.isEmpty();
    }

    /** Whether a row has the usual width, and text only in the columns of text. */
    boolean fits(Row row) {
        for (int column = 0; column < row.size(); column++) {
            if (row.cell(column).isText() && !isText(column)) {
                return false;
            }
        }
        return row.size() == width;
    }

    long rowsOfUsualWidth() {
        return rows.stream().filter(row -> row.size() == width).count();
    }

    /** Whether the first column holds integers in quotes, beside numbers that have none. So R writes its rows' names.
     * They count from 1, unless rows were picked or sorted, which only R's own separator makes likely. */
    boolean hasQuotedRowNumbers(int firstRow) {
        List<Cell> first = column(0, firstRow);
        return hasQuotedLabels(firstRow)
                && (HeaderSearch.countFrom(1, first)
                        || (separator == Separator.SPACE && first.stream().allMatch(Cell::isInteger)));
    }

    /** Whether the first column is in quotes that no comma calls for, beside numbers that have none. */
    boolean hasQuotedLabels(int firstRow) {
        return column(0, firstRow).stream()
                        .allMatch(cell -> cell.quoted() && !cell.text().contains(","))
                && column(1, firstRow).stream().anyMatch(cell -> cell.isValue() && !cell.quoted());
    }

    /** The cells of one column, from a row on. A row that ends before that column adds none. */
    synchronized List<Cell> column(int column, int firstRow) {
        List<List<Cell>> columns = columnsFromRow.computeIfAbsent(firstRow, this::transposed);
        return column < columns.size() ? columns.get(column) : List.of();
    }

    private List<List<Cell>> transposed(int firstRow) {
        List<List<Cell>> columns = new ArrayList<>();
        for (Row row : rows.subList(firstRow, rows.size())) {
            for (int column = 0; column < row.size(); column++) {
                if (column == columns.size()) {
                    columns.add(new ArrayList<>(1));
                }
                columns.get(column).add(row.cell(column));
            }
        }
        return columns;
    }
}
