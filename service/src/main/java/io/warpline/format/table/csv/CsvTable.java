package io.warpline.format.table.csv;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.table.Column;
import io.warpline.format.table.Table;
import io.warpline.format.table.TableOptions;
import io.warpline.format.table.TableOptions.DecimalMark;
import io.warpline.format.table.TableOptions.Separator;
import io.warpline.format.table.TableValue;
import io.warpline.format.table.csv.CellScanner.Kind;
import io.warpline.format.table.csv.CellScanner.Marks;
import io.warpline.format.value.BareList;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A text table: CSV, TSV, or numbers with spaces between them. Its separator and its header are worked out from its first
 * lines, and every row must then agree. Its numbers are bare, as those of JSON are.
 */
public final class CsvTable implements Table {
    /** The heap that a character of the sample may take, in the few splits of it that are held at one time. */
    private static final int SAMPLE_GROWTH = 48;

    private final CsvText text;
    private final int sampleLength;
    private final Layout layout;
    private final TableOptions options;
    private final BodyBudget budget;

    public CsvTable(CsvText text, TableOptions options, BodyBudget budget) {
        this.text = text;
        this.options = options;
        this.budget = budget;
        String start = text.start();
        this.sampleLength = start.length();
        budget.allocator()
                .useHeap((long) SAMPLE_GROWTH * start.length()
                        + 2 * Math.min(Records.MAX_CELL, text.bytes().byteSize()));
        if (start.indexOf('\0') >= 0) {
            throw new Problem(
                    Code.MALFORMED_BODY,
                    "the table holds zero bytes, as UTF-16 with no byte-order mark does; save it as UTF-8.");
        }
        this.layout = Layout.of(SeparatorChoice.split(start, options), options);
    }

    @Override
    public List<Column> columns() {
        return layout.columns();
    }

    @Override
    public TableValue read() {
        int[] picked = options.pick(columns());
        List<String> names = layout.hasNames()
                ? Arrays.stream(picked).mapToObj(layout.names()::get).toList()
                : List.of();
        names.forEach(budget::spendName);

        DecimalMark stated = options.decimal() == null ? markShown(picked).orElse(null) : options.decimal();
        DecimalMark usual = layout.sample().separator() == Separator.SEMICOLON ? DecimalMark.COMMA : DecimalMark.POINT;
        RowReader rows;
        try {
            rows = read(picked, stated == null ? usual : stated, stated != null, false);
        } catch (RowReader.OtherMark _) {
            rows = read(picked, usual.other(), true, false);
        }
        if (rows.sawOnlyBools()) {
            rows.discard();
            rows = read(picked, usual, true, true);
        }
        BareList values = rows.finish();
        if (rows.sawMissing()) {
            values.digitsRoundedBy(DType.FLOAT64).ifPresent(digits -> {
                throw new Problem(
                        Code.INVALID_DTYPE,
                        "the table's missing values make it float64, which would round %s; fill them, or leave a column out with %s."
                                .formatted(digits, options.spelled(TableOptions.COLUMNS, "...")));
            });
        }
        return new TableValue(values, names);
    }

    private RowReader read(int[] picked, DecimalMark mark, boolean markIsKnown, boolean keepBools) {
        Supplier<RowReader> readers =
                () -> new RowReader(layout, picked, mark, markIsKnown, keepBools, options, budget);
        return ParallelRows.read(text, sampleLength, layout, readers, budget)
                .orElseGet(() -> readInOrder(readers.get()));
    }

    private RowReader readInOrder(RowReader rows) {
        try {
            Records.read(text.open(), layout.sample().separator(), true, rows);
            return rows;
        } catch (RowReader.OtherMark again) {
            rows.discard();
            throw again;
        }
    }

    /** The decimal mark that the first lines prove, in a picked column if possible and else in another of numbers. */
    private Optional<DecimalMark> markShown(int[] picked) {
        Sample sample = layout.sample();
        CellScanner points = new CellScanner(DecimalMark.POINT, sample.separator());
        CellScanner commas = new CellScanner(DecimalMark.COMMA, sample.separator());
        return IntStream.concat(Arrays.stream(picked), IntStream.range(0, layout.width() - layout.indexColumns()))
                .map(position -> layout.indexColumns() + position)
                .filter(column -> !sample.isText(column))
                .boxed()
                .flatMap(column -> sample.column(column, layout.firstRow()).stream())
                .flatMap(cell -> proves(points, cell)
                        ? Stream.of(DecimalMark.POINT)
                        : proves(commas, cell) ? Stream.of(DecimalMark.COMMA) : null)
                .findFirst();
    }

    private static boolean proves(CellScanner scanner, Row.Cell cell) {
        return scanner.scan(cell.text()) == Kind.NUMBER && scanner.marks() == Marks.CONCLUSIVE;
    }
}
