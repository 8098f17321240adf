package io.warpline.format.table.csv;

import static java.util.stream.Collectors.joining;

import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TableOptions.DecimalMark;
import io.warpline.format.table.TableOptions.Separator;
import io.warpline.format.table.csv.CellScanner.Kind;
import io.warpline.format.table.csv.Row.Cell;
import io.warpline.problem.Problem;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the separator of a text table, by splitting its start with each in turn. */
final class SeparatorChoice {
    /** The first line with which some exports tell Excel their separator. */
    private static final Pattern DECLARATION = Pattern.compile("\"?sep=(.)\"?\\R");

    private static final Pattern THOUSANDS = Pattern.compile("[+-]?\\d{1,3},\\d{3}(\\.\\d+)?");
    private static final Pattern LONG_FRACTION = Pattern.compile("[+-]?\\d+,\\d{6,}(?:[eE].+)?");

    /** Nobody writes two integers as {@code 1,05} or {@code -0,5}, or only one of them with its thousands grouped. */
    private static final Pattern NOT_TWO_NUMBERS = Pattern.compile(".*,0\\d.*|-0,.*|.*\\d[\u00A0\u202F]\\d.*");

    private static final Pattern SPACED_THOUSANDS = Pattern.compile("[+-]?\\d{1,3}(?: \\d{3}){1,6},\\d+");

    /** Spaces lie within text too, so they are the last resort unless they leave nothing but numbers. */
    private static final Comparator<Sample> BEST_FIRST = Comparator.comparing((Sample it) -> !it.hasNumbers())
            .thenComparing(Sample::hasText)
            .thenComparing(it -> it.separator() == Separator.SPACE)
            .thenComparingLong(it -> -it.rowsOfUsualWidth());

    private SeparatorChoice() {}

    /** Whether a row of CSV with no header could be taken for one number that has a comma in it. */
    static boolean looksLikeOneNumber(String line) {
        return THOUSANDS.matcher(line).matches() || LONG_FRACTION.matcher(line).matches();
    }

    /** The start of a table, split by its separator. */
    static Sample split(String start, TableOptions options) {
        Separator stated = options.separator() == null ? declared(start).orElse(null) : options.separator();
        if (stated != null) {
            return new Sample(start, stated);
        }
        Sample lone = new Sample(start, null);
        Sample best = Arrays.stream(Separator.values())
                .filter(separator -> start.indexOf(separator.symbol()) >= 0)
                .map(separator -> new Sample(start, separator))
                .filter(sample -> sample.width() > 1 && (sample.hasNumbers() || !lone.hasNumbers()))
                .min(BEST_FIRST)
                .orElse(lone);
        if (best.separator() == Separator.SPACE) {
            requireNoSpacedThousands(lone, options);
        }
        if (isColumnOfAmounts(lone)) {
            return lone;
        }
        boolean inDoubt = (best == lone || best.separator() == Separator.COMMA) && start.indexOf(',') >= 0;
        return inDoubt
                ? commasOrOneColumn(best == lone ? new Sample(start, Separator.COMMA) : best, best, lone, options)
                : best;
    }

    /** Under one name, {@code 5,50 €} is one cell, and its 5 is no column. */
    private static boolean isColumnOfAmounts(Sample lone) {
        List<String> lines = lone.rows().stream().map(row -> row.cell(0).text()).toList();
        return lines.size() > 1
                && lone.rows().getFirst().isWords()
                && !lines.getFirst().contains(",")
                && lines.stream().skip(1).allMatch(line -> Row.isAmount(line) && line.matches("[^,]*+,[^,]*+"));
    }

    private static void requireNoSpacedThousands(Sample lone, TableOptions options) {
        List<Row> rows = lone.rows().stream().dropWhile(Row::isWords).toList();
        if (!rows.isEmpty()
                && rows.stream()
                        .allMatch(row ->
                                SPACED_THOUSANDS.matcher(row.cell(0).text()).matches())) {
            throw options.ambiguous(
                    TableOptions.SEPARATOR,
                    "line %d, %s, could be one number or several; give %s if its spaces group thousands, or %s."
                            .formatted(
                                    rows.getFirst().line(),
                                    Problem.quote(rows.getFirst().cell(0).text()),
                                    options.spelled(TableOptions.SEPARATOR, "semicolon"),
                                    options.spelled(TableOptions.SEPARATOR, "space")));
        }
    }

    private static Optional<Separator> declared(String start) {
        Matcher line = DECLARATION.matcher(start);
        return Arrays.stream(Separator.values())
                .filter(separator -> line.lookingAt() && line.group(1).charAt(0) == separator.symbol())
                .findFirst();
    }

    /** The lines {@code 1,5} and {@code 2,25} are two columns of integers, or one column with decimal commas. */
    private static Sample commasOrOneColumn(Sample commas, Sample best, Sample lone, TableOptions options) {
        List<Row> rows =
                commas.rows().stream().dropWhile(row -> !row.hasValue()).toList();
        List<Row> withCommas = rows.stream().filter(row -> row.size() > 1).toList();
        List<String> lines = withCommas.stream().map(SeparatorChoice::joined).toList();
        if (lines.isEmpty()
                || withCommas.stream().anyMatch(row -> row.has(Cell::quoted))
                || !lines.stream()
                        .allMatch(line -> isNumber(line, DecimalMark.COMMA) || isNumber(line, DecimalMark.POINT))) {
            return best;
        }
        int first = commas.rows().size() - rows.size();
        Optional<Row> heading =
                commas.rows().subList(0, first).stream().filter(Row::isWords).reduce((_, last) -> last);
        if (options.decimal() == DecimalMark.COMMA) {
            return lone;
        }
        if (heading.filter(row -> row.size() > 1 && row.size() == commas.width())
                .isPresent()) {
            return commas;
        }
        boolean thousands = lines.stream().allMatch(THOUSANDS.asMatchPredicate());
        boolean signs = lines.stream().allMatch(SeparatorChoice::looksLikeOneNumber)
                || lines.stream().anyMatch(NOT_TWO_NUMBERS.asMatchPredicate());
        boolean ragged =
                rows.stream().anyMatch(row -> row.size() != rows.getFirst().size());
        if (options.decimal() == DecimalMark.POINT) {
            boolean grouped = lines.stream().allMatch(line -> isNumber(line, DecimalMark.POINT));
            return grouped && (thousands || signs || ragged || heading.isPresent()) ? lone : commas;
        }
        Optional<Row> name = heading.filter(row -> row.size() == 1
                && row.line() + 1
                        == commas.rows().get(commas.rows().indexOf(row) + 1).line());
        if (name.isPresent()
                && (signs
                        || ragged
                        || (commas.width() == 2 && !name.get().cell(0).text().contains(" ")))) {
            return lone;
        }
        if (signs || name.isPresent()) {
            throw options.ambiguous(
                    TableOptions.DECIMAL,
                    "line %d, %s, could be one number or several; give %s if the comma begins a fraction, %s if it groups thousands, or %s."
                            .formatted(
                                    withCommas.getFirst().line(),
                                    Problem.quote(lines.getFirst()),
                                    options.spelled(TableOptions.DECIMAL, "comma"),
                                    options.spelled(TableOptions.DECIMAL, "point"),
                                    options.spelled(TableOptions.SEPARATOR, "comma")));
        }
        return commas;
    }

    private static String joined(Row row) {
        return row.cells().stream().map(Cell::text).collect(joining(","));
    }

    private static boolean isNumber(String line, DecimalMark mark) {
        return new CellScanner(mark, null).scan(line) == Kind.NUMBER;
    }
}
