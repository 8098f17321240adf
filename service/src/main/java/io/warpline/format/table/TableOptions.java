package io.warpline.format.table;

import static java.util.stream.Collectors.joining;

import io.warpline.format.value.NumberValue;
import io.warpline.format.value.TextValue;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * How a client asks for one table to be read. An option that is null is left to the reader.
 *
 * @param prefix what the options' names begin with for this table: {@code a.} for the part {@code a}
 * @param columns the names or positions of the columns to read, in order
 */
public record TableOptions(
        String prefix,
        @Nullable List<String> columns,
        @Nullable Boolean header,
        @Nullable Separator separator,
        @Nullable DecimalMark decimal) {

    public static final String COLUMNS = "columns";
    public static final String HEADER = "header";
    public static final String SEPARATOR = "separator";
    public static final String DECIMAL = "decimal";
    public static final List<String> NAMES = List.of(COLUMNS, HEADER, SEPARATOR, DECIMAL);

    public static final TableOptions NONE = new TableOptions("", null, null, null, null);

    /** A column's name stays on the heap and in the database, so their number and length are bounded. */
    public static final int MAX_COLUMNS = 1 << 16;

    private static final int NAMES_SHOWN = 12;
    private static final Pattern POSITION = Pattern.compile("\\d{1,9}");

    /** What lies between the cells of a text table, in the order of preference when several would do. */
    public enum Separator {
        TAB('\t'),
        SEMICOLON(';'),
        PIPE('|'),
        COMMA(','),
        /** Any number of spaces. */
        SPACE(' ');

        private final char symbol;

        Separator(char symbol) {
            this.symbol = symbol;
        }

        public char symbol() {
            return symbol;
        }
    }

    /** What lies before a number's fraction. The other mark may group its thousands. */
    public enum DecimalMark {
        POINT('.'),
        COMMA(',');

        private final char symbol;

        DecimalMark(char symbol) {
            this.symbol = symbol;
        }

        public char symbol() {
            return symbol;
        }

        public DecimalMark other() {
            return this == POINT ? COMMA : POINT;
        }
    }

    /** Parses the options that were given for a table, by their names without the prefix. */
    public static TableOptions of(String prefix, Map<String, Value> given) {
        Value columns = given.get(COLUMNS);
        return new TableOptions(
                prefix,
                columns == null ? null : Problem.blaming(prefix + COLUMNS, () -> names(columns)),
                choice(prefix, HEADER, given, List.of(true, false), String::valueOf),
                choice(prefix, SEPARATOR, given, List.of(Separator.values()), it -> String.valueOf(it.symbol)),
                choice(prefix, DECIMAL, given, List.of(DecimalMark.values()), it -> String.valueOf(it.symbol)));
    }

    private static List<String> names(Value list) {
        List<String> names = list instanceof TextValue text
                ? Arrays.stream(text.text().split(",", -1)).map(String::strip).toList()
                : list.items().stream().map(TableOptions::word).toList();
        if (names.isEmpty() || names.size() > MAX_COLUMNS) {
            throw list.isNot("from 1 to %d columns, as in columns=price,volume".formatted(MAX_COLUMNS));
        }
        return names;
    }

    private static String word(Value value) {
        return value instanceof NumberValue number ? number.numeral().toString() : value.text();
    }

    /** One of the choices, by its name or by its symbol. */
    private static <T> @Nullable T choice(
            String prefix, String name, Map<String, Value> given, List<T> choices, Function<T, String> symbol) {
        Value value = given.get(name);
        if (value == null) {
            return null;
        }
        String word = Problem.blaming(prefix + name, () -> word(value));
        return choices.stream()
                .filter(choice -> word.equalsIgnoreCase(choice.toString()) || word.equals(symbol.apply(choice)))
                .findFirst()
                .orElseThrow(() -> value.isNot("one of " + choices.toString().toLowerCase(Locale.ROOT))
                        .inField(prefix + name));
    }

    /** An option with a value, as the client would write it for this table. */
    public String spelled(String option, String value) {
        return prefix + option + "=" + value;
    }

    /** The refusal of a table that can be read in two ways, which this option would settle. */
    public Problem ambiguous(String option, String detail) {
        return Problem.invalid(prefix + option, detail);
    }

    /** The positions of the columns to read. A name is tried first, and then a position, unless names are numbers too. */
    public int[] pick(List<Column> all) {
        if (columns == null) {
            return IntStream.range(0, all.size()).toArray();
        }
        Map<String, Optional<Integer>> byName = new HashMap<>();
        for (int i = 0; i < all.size(); i++) {
            byName.merge(all.get(i).name(), Optional.of(i), (_, _) -> Optional.empty());
        }
        boolean byPosition = byName.keySet().stream().noneMatch(POSITION.asMatchPredicate());
        int[] picked = columns.stream()
                .mapToInt(name -> {
                    Optional<Integer> named = byName.get(name);
                    if (named != null) {
                        return named.orElseThrow(() -> Problem.invalid(
                                prefix + COLUMNS,
                                "several columns are named %s; pick by position, counted from 0."
                                        .formatted(Problem.quote(name))));
                    }
                    if (byPosition && isPosition(name, all.size())) {
                        return Integer.parseInt(name);
                    }
                    throw noSuchColumn(name, all);
                })
                .toArray();
        if (Arrays.stream(picked).distinct().count() < picked.length) {
            throw Problem.invalid(prefix + COLUMNS, "a column is picked twice; name each once.");
        }
        return picked;
    }

    public static boolean isPosition(String name, int columns) {
        return POSITION.matcher(name).matches() && Integer.parseInt(name) < columns;
    }

    private Problem noSuchColumn(String name, List<Column> all) {
        String names = listed(all.stream().map(column -> Problem.quote(column.name())), all.size(), ", ");
        return Problem.invalid(
                prefix + COLUMNS,
                "the table has no column %s; its columns are %s.%s"
                        .formatted(Problem.quote(name), names, encodingAdvice(names)));
    }

    /** A sentence to add to a message that shows this text, if some of its bytes could not be decoded. */
    public static String encodingAdvice(String text) {
        return text.indexOf('\uFFFD') < 0
                ? ""
                : " The file is not UTF-8; save it so, or name its charset, as in Content-Type: text/csv;"
                        + " charset=windows-1252.";
    }

    /** The advice to leave a column out, which names the numeric ones that would remain. */
    public String remedyWithout(int unwanted, List<Column> all) {
        List<String> others = Arrays.stream(pick(all))
                .filter(position -> position != unwanted && all.get(position).numeric())
                .mapToObj(position -> Problem.printable(all.get(position).name()))
                .toList();
        boolean plain = !others.isEmpty()
                && others.stream().noneMatch(name -> name.isEmpty() || name.contains(",") || name.length() > 64);
        return "leave it out by naming the others in "
                + spelled(COLUMNS, plain ? listed(others.stream(), others.size(), ",") : "[...]");
    }

    private static String listed(Stream<String> names, int count, String between) {
        return names.limit(NAMES_SHOWN).collect(joining(between, "", count > NAMES_SHOWN ? between + "..." : ""));
    }

    public static void requireColumnCount(long count) {
        if (count > MAX_COLUMNS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the table has more columns than the limit of %d; send so wide a matrix as .npy."
                            .formatted(MAX_COLUMNS));
        }
    }

    /** Whether these are the names 0, 1, 2 and so on, which pandas gives to columns that have none. */
    public static boolean arePositions(List<String> names) {
        return IntStream.range(0, names.size()).allMatch(i -> names.get(i).equals(Integer.toString(i)));
    }
}
