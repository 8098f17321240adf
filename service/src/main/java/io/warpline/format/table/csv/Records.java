package io.warpline.format.table.csv;

import de.siegmar.fastcsv.reader.AbstractBaseCsvCallbackHandler;
import de.siegmar.fastcsv.reader.CommentStrategy;
import de.siegmar.fastcsv.reader.CsvParseException;
import de.siegmar.fastcsv.reader.CsvReader;
import de.siegmar.fastcsv.reader.FieldMismatchStrategy;
import de.siegmar.fastcsv.reader.RecordType;
import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TableOptions.Separator;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.Reader;
import org.jspecify.annotations.Nullable;

/** Splits text into rows and cells with FastCSV, and tells a listener of each with no copy. */
final class Records extends AbstractBaseCsvCallbackHandler<Boolean> {
    interface Listener {
        /** The rows and comments above this line are passed over. */
        default long firstLine() {
            return 1;
        }

        /** The characters are valid during this call only. */
        void cell(long line, int column, char[] text, int offset, int length, boolean quoted);

        /** Ends a row, which has no cells if its line is empty. Lines count from 1. */
        void endRow(long line, int cells);

        /** A line that begins with {@code #}, whole. */
        void comment(long line, String text);
    }

    /** The most characters in a cell. The parser's buffer grows to that. */
    static final int MAX_CELL = 1 << 20;

    /** Stands in for the separator of a table with one column. It is no character, so no text holds it. */
    private static final char NO_SEPARATOR = '\uFFFF';

    private final Listener listener;
    private final boolean spaced;
    private boolean wanted;
    private int cells;
    private long linesBefore;

    private Records(@Nullable Separator separator, Listener listener) {
        this.listener = listener;
        this.spaced = separator == Separator.SPACE;
    }

    /**
     * Reads all the rows of a text.
     *
     * @param separator null if each line is one cell
     * @param whole false if the text may have been cut off inside a quoted cell
     */
    static void read(Reader text, @Nullable Separator separator, boolean whole, Listener listener) {
        Records records = new Records(separator, listener);
        records.drain(parser(separator)
                .commentStrategy(CommentStrategy.READ)
                .allowUnclosedQuote(!whole)
                .build(records, text));
    }

    /** Reads what looked like a comment as a row. */
    static void readAsRow(String comment, long line, @Nullable Separator separator, Listener listener) {
        Records records = new Records(separator, listener);
        records.linesBefore = line - 1;
        records.drain(parser(separator).allowUnclosedQuote(true).build(records, comment));
    }

    /** Text after a closing quote is kept, as Excel and pandas keep it. A title may have some, and a cell a space. */
    @SuppressWarnings("removal")
    private static CsvReader.CsvReaderBuilder parser(@Nullable Separator separator) {
        return CsvReader.builder()
                .fieldSeparator(separator == null ? NO_SEPARATOR : separator.symbol())
                .extraFieldStrategy(FieldMismatchStrategy.IGNORE)
                .missingFieldStrategy(FieldMismatchStrategy.IGNORE)
                .allowExtraCharsAfterClosingQuote(true)
                .maxBufferSize(MAX_CELL);
    }

    /** The handler consumes every record, so one step of the iterator reads them all. */
    private void drain(CsvReader<Boolean> reader) {
        try {
            reader.forEach(_ -> {});
        } catch (CsvParseException e) {
            // The library wraps whatever the listener throws.
            if (e.getCause() instanceof Error error) {
                throw error;
            }
            if (e.getCause() instanceof RuntimeException fromListener) {
                throw fromListener;
            }
            throw new Problem(
                    Code.MALFORMED_BODY,
                    "line %d has a quote that is never closed, or a cell of over %d characters; mend it."
                            .formatted(line(), MAX_CELL));
        }
    }

    private long line() {
        return linesBefore + getStartingLineNumber();
    }

    @Override
    protected void handleBegin(long startingLine) {
        wanted = line() >= listener.firstLine();
    }

    @Override
    protected void handleField(int index, char[] text, int offset, int length, boolean quoted) {
        if (wanted && (!spaced || length > 0 || quoted)) {
            TableOptions.requireColumnCount(cells + 1);
            listener.cell(line(), cells++, text, offset, length, quoted);
        }
    }

    @Override
    protected void handleComment(char[] text, int offset, int length) {
        if (wanted) {
            listener.comment(line(), "#" + new String(text, offset, length));
        }
    }

    @Override
    protected @Nullable Boolean buildRecord() {
        if (wanted && getRecordType() != RecordType.COMMENT) {
            listener.endRow(line(), cells);
        }
        cells = 0;
        return null;
    }
}
