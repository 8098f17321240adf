package io.warpline.format.table.csv;

import io.warpline.format.table.TableOptions.DecimalMark;
import io.warpline.format.table.TableOptions.Separator;
import io.warpline.format.table.csv.CellScanner.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.ObjLongConsumer;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A row from the start of a text table, which is kept while the table's layout is worked out. */
record Row(long line, List<Cell> cells) {
    /** A cell, and what it is under either convention for decimal marks. */
    record Cell(String text, boolean quoted, Kind kind) {
        static final Cell ABSENT = new Cell("", false, Kind.EMPTY);

        private static final Pattern INTEGER = Pattern.compile("[+-]?\\d+");
        private static final Pattern NUMBER_AS_WORD = Pattern.compile("(?<!\\S)[+-]?\\d[\\d.,]*+(?!\\S)");
        private static final Pattern DATE = Pattern.compile("\\d{1,4}([-/.])\\d{1,2}(\\1\\d{1,4}|(?<!\\.\\d{1,2})).*");

        private static final Pattern BEGINS_AS_NUMBER = Pattern.compile("[~≈]?[-+−]?[.,]?\\d(?!/).*");
        private static final Pattern PLACEHOLDER =
                Pattern.compile("(?i)[-–—]{1,2}|[.?*]+|n\\.[ad]\\.?|nat|missing|[<>][^<>]+");

        boolean isEmpty() {
            return kind == Kind.EMPTY;
        }

        boolean isText() {
            return kind == Kind.TEXT;
        }

        boolean isValue() {
            return kind == Kind.NUMBER || kind == Kind.BOOL;
        }

        boolean isInteger() {
            return INTEGER.matcher(text).matches();
        }

        /** Whether one of its words is a number, as in {@code about 1.5}. */
        boolean hasNumberAsWord() {
            return NUMBER_AS_WORD.matcher(text).find();
        }

        /** Whether it is text that may stand for a value, as {@code 1.5x}, {@code -} and {@code <LOD} do. */
        boolean couldBeSpoiltValue() {
            return PLACEHOLDER.matcher(text).matches()
                    || (BEGINS_AS_NUMBER.matcher(text).matches()
                            && !DATE.matcher(text).matches());
        }

        /** Text such as {@code $5} or {@code 1,2,3} is more likely a spoilt number than a column's name. */
        boolean couldBeName() {
            return isText()
                    && !beginsWithErrorValue(text)
                    && ((quoted && !(text.contains(",") && isAmount(text)))
                            || text.chars().anyMatch(Character::isLetter)
                            || text.chars().noneMatch(Character::isDigit)
                            || DATE.matcher(text).matches());
        }
    }

    /** The errors that end in ! or ?, the many translations of N/A that have a slash, and those that have neither. */
    private static final String ERROR_NAME = "[\\p{Lu}/0_¡¿\uFFFD]{2,20}[!?]|[\\p{Lu}\uFFFD]/[\\p{Lu}\uFFFD]"
            + "|NA|NV|YOK|HI.NYZIK|NEN._K_DISPOZICI|NEDOSTUPN.|GETTING_DATA";

    /**
     * A row that begins with a spreadsheet's error, such as {@code #N/A}, or with the {@code ####} of a value that it could not
     * show. Neither begins a comment.
     */
    private static final Pattern ERROR_VALUE =
            Pattern.compile("#(?:" + ERROR_NAME + ") *+(?:[,;|\\t\\d+.#−-].*)?|#{4,}+[,;|\\t]\\D*+\\d.*");

    /** A number as a spreadsheet formats money or a share, for a pattern to include. */
    static final String AMOUNT = "[-+−(\\p{Sc}\\h]*+\\d[\\d.,\\h\uFFFD]*+[%)\\p{Sc}\\h]*+";

    private static final Pattern AMOUNT_WITH_SIGN = Pattern.compile("(?=.*[%(\\p{Sc}])" + AMOUNT);

    /** Whether a text is a number with a currency sign, a percent sign or parentheses. */
    static boolean isAmount(String text) {
        return AMOUNT_WITH_SIGN.matcher(text).matches();
    }

    static boolean beginsWithErrorValue(String comment) {
        return ERROR_VALUE.matcher(comment).matches();
    }

    Cell cell(int index) {
        return index < cells.size() ? cells.get(index) : Cell.ABSENT;
    }

    int size() {
        return cells.size();
    }

    /** Its cells up to the last that is not empty. */
    int usedSize() {
        int size = cells.size();
        while (size > 0 && cells.get(size - 1).isEmpty()) {
            size--;
        }
        return size;
    }

    boolean has(Predicate<Cell> wanted) {
        return cells.stream().anyMatch(wanted);
    }

    long count(Predicate<Cell> wanted) {
        return cells.stream().filter(wanted).count();
    }

    boolean hasValue() {
        return has(Cell::isValue);
    }

    /** Whether it is the first line with which some exports tell Excel their separator. */
    boolean declaresSeparator() {
        return line == 1 && usedSize() == 1 && cell(0).text().matches("sep=.?");
    }

    /** Whether it has words and no numbers, as a header or a title does. */
    boolean isWords() {
        return !hasValue() && has(Cell::couldBeName);
    }

    /** Makes rows of what {@link Records} reads. */
    static final class Splitter {
        private final @Nullable Separator separator;
        private final CellScanner points;
        private final CellScanner commas;

        Splitter(@Nullable Separator separator) {
            this.separator = separator;
            this.points = new CellScanner(DecimalMark.POINT, separator);
            this.commas = new CellScanner(DecimalMark.COMMA, separator);
        }

        /** One line as a row, even if it begins with {@code #}. */
        Row split(String text, long line) {
            List<Row> rows = new ArrayList<>(List.of(new Row(line, List.of())));
            Records.readAsRow(text, line, separator, listener(rows::add, (_, _) -> {}));
            return rows.getLast();
        }

        Records.Listener listener(Consumer<Row> rows, ObjLongConsumer<String> comments) {
            return new Records.Listener() {
                private final List<Cell> cells = new ArrayList<>();

                @Override
                public void cell(long line, int column, char[] text, int offset, int length, boolean quoted) {
                    Kind kind = points.scan(text, offset, length);
                    kind = kind == Kind.TEXT ? commas.scan(text, offset, length) : kind;
                    cells.add(new Cell(new String(text, offset, length).strip(), quoted, kind));
                }

                @Override
                public void endRow(long line, int count) {
                    rows.accept(new Row(line, List.copyOf(cells)));
                    cells.clear();
                }

                @Override
                public void comment(long line, String text) {
                    if (beginsWithErrorValue(text)) {
                        Records.readAsRow(text, line, separator, this);
                    } else {
                        comments.accept(text, line);
                    }
                }
            };
        }
    }
}
