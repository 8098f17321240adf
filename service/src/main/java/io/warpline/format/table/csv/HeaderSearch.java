package io.warpline.format.table.csv;

import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TableOptions.Separator;
import io.warpline.format.table.csv.CellScanner.Kind;
import io.warpline.format.table.csv.Row.Cell;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Finds a text table's header, which is the last row of text above the numbers. What lies above it is a title. */
final class HeaderSearch {
    /**
     * @param firstRow the sample's first row of data
     * @param lastHeadingLine the line after which all is data
     */
    record Found(@Nullable Row header, int firstRow, long lastHeadingLine) {}

    private final Sample sample;
    private final List<Row> rows;
    private final TableOptions options;

    HeaderSearch(Sample sample, TableOptions options) {
        this.sample = sample;
        this.rows = sample.rows();
        this.options = options;
    }

    Found run() {
        Found stacked = Boolean.FALSE.equals(options.header()) ? null : StackedHeader.find(sample);
        if (stacked != null) {
            return stacked;
        }
        int first = firstRowOfData();
        requireOneTable(first);
        Row above = first == 0 ? null : rows.get(first - 1);
        Found none = new Found(null, first, above == null ? 0 : above.line());
        Row words = above == null || (isTitle(above) && !namesOneColumn(above, first)) ? null : above;
        if (Boolean.FALSE.equals(options.header())) {
            // A row of text that is as wide as the data is then data too, and no title.
            return words != null && words.size() == sample.width()
                    ? new Found(null, first - 1, words.line() - 1)
                    : none;
        }
        if (words != null) {
            requireNoSpoiltValue(words, first);
            return new Found(words, first, words.line());
        }
        if (first > 1 && !isTitle(rows.get(first - 2)) && rows.get(first - 2).size() == sample.width()) {
            throw loneCellUnderHeader(rows.get(first - 1));
        }
        if (first < rows.size() && (Boolean.TRUE.equals(options.header()) || isHeaderOfNumbers(first))) {
            return new Found(rows.get(first), first + 1, rows.get(first).line());
        }
        return new Found(commentedHeader(first), first, none.lastHeadingLine);
    }

    private Problem loneCellUnderHeader(Row row) {
        return row.size() != sample.width()
                ? Layout.unlikeTheRows(row, sample, options)
                : options.ambiguous(
                        TableOptions.HEADER,
                        "line %d, column 1 holds %s, and the rest of that line is empty; correct or delete it, or give %s if all the text above the numbers is a title."
                                .formatted(
                                        row.line(),
                                        Problem.quote(row.cell(0).text()),
                                        options.spelled(TableOptions.HEADER, "false")));
    }

    /** The row after the last of words that lies above the numbers. A row with a stray word among numbers is data. */
    private int firstRowOfData() {
        int first = IntStream.range(0, rows.size())
                .filter(row -> rows.get(row).hasValue() && sample.fits(rows.get(row)))
                .findFirst()
                .orElse(-1);
        if (first < 0) {
            first = (int) rows.stream().takeWhile(row -> !row.hasValue()).count();
        }
        if (first == rows.size()) {
            int header = (int)
                    rows.stream().takeWhile(row -> row.size() != sample.width()).count();
            return header < rows.size() && rows.get(header).isWords() ? header + 1 : 0;
        }
        while (first > 0 && !(rows.get(first - 1).isWords() && !sample.fits(rows.get(first - 1)))) {
            first--;
        }
        return first;
    }

    /** A title may hold a number, but a row of several and nothing else is part of another table. */
    private void requireOneTable(int first) {
        for (Row row : rows.subList(0, first)) {
            if (row.count(Cell::isValue) > 1 && !row.has(Cell::isText)) {
                throw new Problem(
                        Code.SHAPE_MISMATCH,
                        "line %d has numbers, and line %d has text from column 1 on; send one table, with one header above it."
                                .formatted(row.line(), rows.get(first - 1).line()));
            }
        }
    }

    /** A spreadsheet pads a title with empty cells to the table's width. */
    private boolean isTitle(Row row) {
        return row.declaresSeparator()
                || (row.usedSize() == 1 && rows.stream().anyMatch(other -> other.hasValue() && other.usedSize() > 1));
    }

    /** Just below a row of text, {@code -,-} or a lone {@code about 1.5} could be names under a title, or values under names. */
    private void requireNoSpoiltValue(Row header, int first) {
        if (options.header() != null || first < 2) {
            return;
        }
        Row above = rows.get(first - 2);
        boolean spoilt = !header.has(cell -> cell.isText() && !cell.couldBeSpoiltValue())
                || (sample.width() == 1 && header.cell(0).hasNumberAsWord());
        if (spoilt && above.line() + 1 == header.line() && above.size() == header.size() && !isTitle(above)) {
            Cell word = header.cells().stream().filter(Cell::isText).findFirst().orElseThrow();
            throw options.ambiguous(
                    TableOptions.HEADER,
                    "line %d, column %d holds %s, which is not a number; correct it, or give %s if that line is the header."
                            .formatted(
                                    header.line(),
                                    header.cells().indexOf(word) + 1,
                                    Problem.quote(word.text()),
                                    options.spelled(TableOptions.HEADER, "true")));
        }
    }

    /** R's write.table puts a vector's name above two columns: the numbers of the rows, and the values. */
    private boolean namesOneColumn(Row row, int first) {
        if (row.size() != 1 || sample.width() != 2 || Boolean.FALSE.equals(options.header())) {
            return false;
        }
        if (sample.hasQuotedRowNumbers(first) || (row.cell(0).quoted() && sample.hasQuotedLabels(first))) {
            return true;
        }
        List<Cell> numbers = sample.column(0, first);
        boolean counts = sample.separator() == Separator.SPACE && numbers.size() > 1 && countFrom(1, numbers);
        if (counts && options.header() == null) {
            throw options.ambiguous(
                    TableOptions.HEADER,
                    "line %d could be a title above two columns, or the name of one beside R's row numbers; give %s or %s."
                            .formatted(
                                    row.line(),
                                    options.spelled(TableOptions.HEADER, "false"),
                                    options.spelled(TableOptions.HEADER, "true")));
        }
        return counts;
    }

    /** Whether the top row, which has numbers, is nonetheless a header. */
    private boolean isHeaderOfNumbers(int top) {
        Row row = rows.get(top);
        if (top + 1 == rows.size() || row.usedSize() == 0) {
            return false;
        }
        return isQuotedAsText(row, rows.get(top + 1))
                || (row.hasValue() && (holdsThePickedNames(row) || isFromPandas(top)));
    }

    private boolean holdsThePickedNames(Row row) {
        List<String> picked = options.columns();
        Set<String> cells = row.cells().stream().map(Cell::text).collect(Collectors.toSet());
        return picked != null
                && cells.containsAll(picked)
                && !picked.stream().allMatch(name -> TableOptions.isPosition(name, sample.width()));
    }

    /** R, and this service, put names in quotes and numbers in none. A number with a comma needs its quotes. */
    private static boolean isQuotedAsText(Row row, Row next) {
        return !row.has(cell -> !cell.quoted() || (cell.isValue() && cell.text().contains(",")))
                && next.has(cell -> !cell.quoted() && !cell.isEmpty() && !cell.isText());
    }

    /** pandas names columns 0, 1, 2 unless told otherwise, and leaves the cell above its index empty. */
    private boolean isFromPandas(int top) {
        Row row = rows.get(top);
        List<Cell> numbers = row.cells().stream().filter(Cell::isValue).toList();
        List<Cell> index = sample.column(0, top + 1);
        boolean counts = countFrom(0, numbers);
        if (row.cell(0).isEmpty()) {
            boolean whole = row.count(cell -> cell.isEmpty() || cell.kind() == Kind.MISSING) == 1;
            if (counts || (whole && (sample.isText(0) || (index.size() > 1 && countFrom(0, index))))) {
                return true;
            }
            if (whole && index.stream().allMatch(Cell::isInteger) && looksLikeLabels(numbers, rows.get(top + 1))) {
                throw dataOrHeader(row, "has integers after an empty cell");
            }
            return false;
        }
        if (!counts || row.has(cell -> cell.isEmpty() || cell.kind() == Kind.MISSING)) {
            return false;
        }
        List<Cell> below = rows.get(top + 1).cells();
        if (numbers.size() > 2 ? !countFrom(numbers.size(), below) : numbers.size() == 2 && !sample.fits(row)) {
            return true;
        }
        // pandas writes all of a float column with points, where MATLAB and spreadsheets write 1.0 as 1.
        List<List<Cell>> columns = IntStream.range(0, sample.width())
                .mapToObj(column -> sample.column(column, top + 1).stream()
                        .filter(cell -> cell.kind() == Kind.NUMBER)
                        .toList())
                .toList();
        if (columns.stream()
                .anyMatch(
                        cells -> cells.stream().map(Cell::isInteger).distinct().count() > 1)) {
            return false;
        }
        if (numbers.size() == 2 && columns.stream().flatMap(List::stream).anyMatch(cell -> !cell.isInteger())) {
            return true;
        }
        throw dataOrHeader(row, "counts from 0");
    }

    /** Years, or integers above a row that has only fractions after its index. */
    private static boolean looksLikeLabels(List<Cell> numbers, Row next) {
        return numbers.stream().allMatch(cell -> cell.text().matches("(?:19|20)\\d\\d"))
                || (numbers.stream().allMatch(Cell::isInteger)
                        && next.cells().stream().skip(1).allMatch(cell -> cell.isValue() && !cell.isInteger()));
    }

    private Problem dataOrHeader(Row row, String sign) {
        return options.ambiguous(
                TableOptions.HEADER,
                "line %d %s, so it could be data or the header that pandas writes; give %s or %s."
                        .formatted(
                                row.line(),
                                sign,
                                options.spelled(TableOptions.HEADER, "false"),
                                options.spelled(TableOptions.HEADER, "true")));
    }

    /** Whether the cells are the integers from {@code start} up, in order. */
    static boolean countFrom(int start, List<Cell> cells) {
        return IntStream.range(0, cells.size())
                .allMatch(i -> cells.get(i).text().equals(Integer.toString(start + i)));
    }

    /** np.savetxt writes its header as a comment. That is one if it lies just above the data and names every column. */
    private @Nullable Row commentedHeader(int first) {
        Map.Entry<Long, String> comment = first < rows.size()
                ? sample.comments().floorEntry(rows.get(first).line())
                : null;
        if (comment == null || comment.getKey() + 1 != rows.get(first).line()) {
            return null;
        }
        Row words = sample.split(comment.getValue().substring(1), comment.getKey());
        Row row = words.cell(0).isEmpty() ? sample.split(comment.getValue(), comment.getKey()) : words;
        boolean names = row.size() == sample.width() && row.count(Cell::couldBeName) == row.size();
        return names && (row.size() > 1 || !row.cell(0).text().contains(" ")) ? row : null;
    }
}
