package io.warpline.format.table.csv;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TableOptions.DecimalMark;
import io.warpline.format.table.TableOptions.Separator;
import io.warpline.format.table.csv.CellScanner.Kind;
import io.warpline.format.table.csv.CellScanner.Marks;
import io.warpline.format.value.BareList;
import io.warpline.format.value.BareListBuilder;
import io.warpline.format.value.Numeral;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import java.nio.CharBuffer;
import java.util.Arrays;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One pass over all the rows of a text table, which collects the numbers of the picked columns. */
final class RowReader implements Records.Listener {
    /** Says that the first number to show the table's decimal mark has the other one, so the pass must begin again. */
    static final class OtherMark extends RuntimeException {
        OtherMark() {
            super(null, null, false, false);
        }
    }

    /** A cell that is reported later: when its row has ended, or the table has. */
    private record Place(long line, int column, String text) {}

    private static final int NOT_PICKED = -1;

    /** What spreadsheets call the row of sums that they put under a table. */
    private static final Pattern TOTAL =
            Pattern.compile("(?i)(?:(?:grand )?totals?|total général|sum|summe|gesamt(?:ergebnis)?):? *");

    private final Layout layout;
    private final @Nullable Separator separator;
    private final TableOptions options;
    private final DecimalMark mark;
    private final CellScanner scanner;
    private final boolean keepBools;
    private final BareListBuilder values;
    /** For each column of the file, its place in the matrix. */
    private final int[] places;

    private final boolean[] holdsBools;

    // The current row's numerals, in parts, so that none need be an object.
    private final int[] rowFlags;
    private final long[] rowBits;

    private long firstLine;
    private boolean markIsKnown;
    private @Nullable Place doubtful;
    private long rows;
    private long bools;
    private boolean sawMissing;
    private long emptyLine;
    private long totalLine;
    private boolean endsWithTotal;
    private long skippedComments;

    // What the current row has shown so far.
    private int usedCells;
    private boolean quotedEmpty;
    private int missingCells;
    private int boolCells;
    private @Nullable Place notANumber;

    /**
     * @param markIsKnown false if {@code mark} is only the likelier one
     * @param keepBools whether true and false stay so. Among numbers they are 1 and 0
     */
    RowReader(
            Layout layout,
            int[] picked,
            DecimalMark mark,
            boolean markIsKnown,
            boolean keepBools,
            TableOptions options,
            BodyBudget budget) {
        this.layout = layout;
        this.separator = layout.sample().separator();
        this.firstLine = layout.lastHeadingLine() + 1;
        this.options = options;
        this.mark = mark;
        this.markIsKnown = markIsKnown;
        this.scanner = new CellScanner(mark, separator);
        this.keepBools = keepBools;
        this.values = new BareListBuilder(budget);
        this.rowFlags = new int[picked.length];
        this.rowBits = new long[picked.length];
        this.places = new int[layout.width()];
        this.holdsBools = new boolean[layout.width()];
        Arrays.fill(places, NOT_PICKED);
        for (int place = 0; place < picked.length; place++) {
            int column = layout.indexColumns() + picked[place];
            places[column] = place;
            holdsBools[column] = layout.sample().mayHoldBools(column, layout.firstRow());
        }
    }

    @Override
    public long firstLine() {
        return firstLine;
    }

    /** Makes this the reader of a later part of the table, which has no heading. Its lines count from that part's start. */
    RowReader withoutHeading() {
        firstLine = 1;
        return this;
    }

    /** Adds the rows that another reader found in the next part of the table. */
    void takeAll(RowReader next) {
        values.takeAll(next.values);
        rows += next.rows;
        endsWithTotal = next.rows > 0 ? next.endsWithTotal : endsWithTotal;
        bools += next.bools;
        skippedComments += next.skippedComments;
        sawMissing |= next.sawMissing;
        markIsKnown |= next.markIsKnown;
        doubtful = doubtful == null ? next.doubtful : doubtful;
    }

    /** Whether the decimal mark is still unproven where it matters, or the last row may be one of totals. */
    boolean isInDoubt() {
        return (doubtful != null && !markIsKnown) || endsWithTotal;
    }

    @Override
    public void cell(long line, int column, char[] text, int offset, int length, boolean quoted) {
        if (column >= places.length || places[column] == NOT_PICKED) {
            if (column == 0 && isTotalLabel(text, offset, length)) {
                totalLine = line;
            }
            usedCells = CellScanner.isBlank(text, offset, length) ? usedCells : column + 1;
            return;
        }
        Kind kind = scanner.scan(text, offset, length);
        if (kind == Kind.NUMBER) {
            if (!markIsKnown && (scanner.marks() == Marks.CONCLUSIVE || scanner.marks() == Marks.LIKELY_THOUSANDS)) {
                weighMarks(new Place(line, column, new String(text, offset, length)));
            }
        } else if (kind == Kind.EMPTY || kind == Kind.MISSING) {
            missingCells++;
            quotedEmpty = quoted;
        } else if (kind == Kind.BOOL && holdsBools[column]) {
            boolCells++;
            if (!keepBools) {
                scanner.turnBoolIntoNumber();
            }
        } else if (notANumber == null) {
            notANumber = new Place(line, column, new String(text, offset, length));
        }
        usedCells = kind == Kind.EMPTY ? usedCells : column + 1;
        rowFlags[places[column]] = scanner.flags();
        rowBits[places[column]] = scanner.bits();
    }

    private static boolean isTotalLabel(char[] text, int offset, int length) {
        return length > 0
                && "TSGtsg".indexOf(text[offset]) >= 0
                && TOTAL.matcher(CharBuffer.wrap(text, offset, length)).matches();
    }

    private void weighMarks(Place number) {
        markIsKnown = scanner.marks() == Marks.CONCLUSIVE;
        // Between commas, a spreadsheet quotes 1,234 because it groups thousands.
        boolean quotedThousands = separator == Separator.COMMA && layout.width() > 1;
        if (doubtful == null && !quotedThousands) {
            doubtful = number;
        }
    }

    @Override
    public void endRow(long line, int cells) {
        boolean oneColumn = layout.width() == 1;
        if (usedCells > 0 || (oneColumn && cells == 1 && quotedEmpty)) {
            requireSound(line, cells);
            for (int place = 0; place < rowBits.length; place++) {
                values.add(new Numeral(rowFlags[place], rowBits[place]));
            }
            rows++;
            endsWithTotal = totalLine == line;
            bools += boolCells;
            sawMissing |= missingCells > 0;
        } else if (oneColumn && rows > 0 && emptyLine == 0) {
            emptyLine = line;
        }
        usedCells = 0;
        missingCells = 0;
        boolCells = 0;
        quotedEmpty = false;
    }

    private void requireSound(long line, int cells) {
        if (cells < layout.width() || usedCells > layout.width()) {
            throw ragged(line, cells);
        }
        if (notANumber != null) {
            throw notANumber(notANumber);
        }
        if (emptyLine > 0) {
            throw new Problem(
                    Code.INVALID_ARGUMENT,
                    "line %d is empty, which in a table of one column could be a missing value; write NaN there, or delete the line."
                            .formatted(emptyLine));
        }
    }

    /** A line that begins with {@code #} is a row if it is a spreadsheet's error, or fits under a first column of text. */
    @Override
    public void comment(long line, String text) {
        if (Row.beginsWithErrorValue(text) || (layout.sample().isText(0) && isRowOfData(text, line))) {
            Records.readAsRow(text, line, separator, this);
        } else {
            skippedComments++;
        }
    }

    private boolean isRowOfData(String comment, long line) {
        Row cells = layout.sample().split(comment, line);
        return !comment.startsWith("# ")
                && cells.hasValue()
                && cells.size() == layout.sample().width();
    }

    private Problem ragged(long line, int cells) {
        boolean commasMayBeMarks = separator == Separator.COMMA && (cells > layout.width() || layout.width() == 2);
        return new Problem(
                Code.SHAPE_MISMATCH,
                "the table is ragged: line %d ends at column %d, and its other rows at column %d; give every row the same cells.%s"
                        .formatted(
                                line,
                                cells,
                                layout.width(),
                                commasMayBeMarks && options.decimal() == null
                                        ? " Quote a number that holds a comma, or give %s for one column of them."
                                                .formatted(options.spelled(TableOptions.DECIMAL, "comma"))
                                        : ""));
    }

    private Problem notANumber(Place cell) {
        if (new CellScanner(mark.other(), separator).scan(cell.text) == Kind.NUMBER) {
            if (!markIsKnown) {
                throw new OtherMark();
            }
            return new Problem(
                    Code.INVALID_ARGUMENT,
                    "%s, but the table's decimal mark is %s; write all its numbers in one way."
                            .formatted(describe(cell), Problem.quote(String.valueOf(mark.symbol()))));
        }
        boolean top = rows == 0 && layout.names().isEmpty() && options.header() == null;
        boolean wholeColumn = layout.sample().isText(cell.column);
        return new Problem(
                wholeColumn ? Code.INVALID_DTYPE : Code.INVALID_ARGUMENT,
                "%s, which is not a number; %s.%s%s"
                        .formatted(
                                describe(cell),
                                remedy(cell, wholeColumn),
                                top
                                        ? " If that line is the header, give %s."
                                                .formatted(options.spelled(TableOptions.HEADER, "true"))
                                        : "",
                                TableOptions.encodingAdvice(cell.text)));
    }

    private String remedy(Place cell, boolean wholeColumn) {
        boolean alone = layout.columns().size() == 1;
        String without = options.remedyWithout(cell.column - layout.indexColumns(), layout.columns());
        String otherwise = alone ? "" : ", or for that column, " + without;
        if (Row.isAmount(cell.text)) {
            return "save plain numbers, with no currency sign, percent sign or parentheses" + otherwise;
        }
        if (wholeColumn) {
            return alone ? "the table's one column is text, so send numbers" : "that column is text, so " + without;
        }
        return (alone ? "correct it, or write" : "correct it, write") + " NaN if it is missing" + otherwise;
    }

    private String describe(Place cell) {
        String name = layout.names().isEmpty()
                ? ""
                : " (%s)".formatted(Problem.quote(layout.names().get(cell.column - layout.indexColumns())));
        return "line %d, column %d%s holds %s"
                .formatted(cell.line, cell.column + 1, name, Problem.quote(cell.text.strip()));
    }

    boolean sawOnlyBools() {
        return rows > 0 && bools == rows * rowBits.length;
    }

    boolean sawMissing() {
        return sawMissing;
    }

    void discard() {
        values.discard();
    }

    /** The matrix, after the last row. */
    BareList finish() {
        if (doubtful != null && !markIsKnown) {
            throw options.ambiguous(
                    TableOptions.DECIMAL,
                    "%s, whose mark could group thousands or begin a fraction; give %s or %s, whichever begins a fraction."
                            .formatted(
                                    describe(doubtful),
                                    options.spelled(TableOptions.DECIMAL, "point"),
                                    options.spelled(TableOptions.DECIMAL, "comma")));
        }
        if (endsWithTotal && rows > 2) {
            throw new Problem(
                    Code.INVALID_ARGUMENT,
                    "line %d is labelled as the total of the rows above it; delete it, or give it another label if it is data."
                            .formatted(totalLine));
        }
        // A header alone is an empty table, but a line of prose is not.
        boolean headed = layout.width() > 1
                && separator != Separator.SPACE
                && !layout.names().isEmpty();
        if (rows == 0 && (!headed || skippedComments > 0)) {
            throw new Problem(
                    Code.MALFORMED_BODY,
                    "the text is not JSON, and as a table it has no row of numbers%s; send one or the other."
                            .formatted(skippedComments > 0 ? ", since a line that begins with # is a comment" : ""));
        }
        return values.build(Shape.of(rows, rowBits.length));
    }
}
