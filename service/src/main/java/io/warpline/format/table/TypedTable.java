package io.warpline.format.table;

import io.warpline.format.io.BodyBudget;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Promotion;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorType;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A table whose columns have types, as in Parquet and Arrow. The picked columns promote to the matrix's one type. */
public final class TypedTable implements Table {
    /** A column as the file stores it. */
    public sealed interface Field permits Numeric, Other {
        String name();
    }

    /** A column that can't be part of a tensor. */
    public record Other(String name, String holds) implements Field {}

    /** A column of numbers, or of lists of numbers, which must then all be equally long. */
    public non-sealed interface Numeric extends Field {
        DType dtype();

        boolean isList();

        /** Holds what the column says that it inflates to against the limits, before any of it is read. */
        void countInflation();

        /** The numbers in one row: 1, or the length of the first list. It is 0 if no row has a list. */
        int width();

        /** A reader of the rows of one {@linkplain TypedTable#TypedTable batch}. */
        Cursor open(int batch, ColumnWriter into);
    }

    /** Reads the rows of one column in one batch, in order. */
    public interface Cursor extends AutoCloseable {
        /** Reads on until so many of the batch's rows have been written. Only a column of lists may go further. */
        void readUpTo(long rows);

        @Override
        void close();
    }

    private static final Pattern PANDAS_INDEX = Pattern.compile("__index_level_\\d+__");

    private final String format;
    private final List<Field> fields;
    private final long[] batchRows;
    private final long[] batchStarts;
    private final TableOptions options;
    private final BodyBudget budget;

    /**
     * @param format the file's kind, for messages
     * @param batchRows the rows in each of the file's row groups or record batches
     */
    public TypedTable(String format, List<Field> fields, long[] batchRows, TableOptions options, BodyBudget budget) {
        this.format = format;
        this.fields = fields.stream()
                .filter(field -> !PANDAS_INDEX.matcher(field.name()).matches())
                .toList();
        this.batchRows = batchRows;
        this.batchStarts = new long[batchRows.length + 1];
        for (int batch = 0; batch < batchRows.length; batch++) {
            require(batchRows[batch] >= 0, "a count of rows is negative");
            batchStarts[batch + 1] = Math.addExact(batchStarts[batch], batchRows[batch]);
        }
        this.options = options;
        this.budget = budget;
    }

    /** Checks what a sound file guarantees. Call it within {@link #decoding}. */
    public static void require(boolean sound, String fault) {
        if (!sound) {
            throw damaged(fault);
        }
    }

    /** The exception that {@link #require} throws. */
    public static RuntimeException damaged(String fault) {
        return new Damage(fault);
    }

    private static final class Damage extends RuntimeException {
        Damage(String fault) {
            super(fault, null, false, false);
        }
    }

    /**
     * Runs a reader of a file's own offsets and lengths. Memory segments and buffers check every access, so an exception
     * from one, or from a library's decoder, means that the file is damaged. So does a stack overflow, since the libraries
     * recurse into whatever nesting they are given.
     */
    public static <T> T decoding(String format, Supplier<T> reader) {
        try {
            return reader.get();
        } catch (Problem problem) {
            throw problem;
        } catch (RuntimeException | StackOverflowError failure) {
            Problem problem = new Problem(
                    Code.MALFORMED_BODY,
                    "the %s file is damaged or cut short%s; write it again, and send all of it (with curl, --data-binary)."
                            .formatted(format, failure instanceof Damage ? ": " + failure.getMessage() : ""));
            problem.addSuppressed(failure);
            throw problem;
        }
    }

    @Override
    public List<Column> columns() {
        return fields.stream()
                .map(field -> switch (field) {
                    case Numeric numeric ->
                        new Column(field.name(), (numeric.isList() ? "lists of " : "") + numeric.dtype(), true);
                    case Other other -> new Column(field.name(), other.holds(), false);
                })
                .toList();
    }

    @Override
    public TableValue read() {
        List<Numeric> picked =
                Arrays.stream(options.pick(columns())).mapToObj(this::numeric).toList();
        if (picked.isEmpty()) {
            throw new Problem(Code.INVALID_ARGUMENT, "the table has no columns; send one that has numbers.");
        }
        return decoding(format, () -> read(picked));
    }

    private Numeric numeric(int position) {
        return switch (fields.get(position)) {
            case Numeric numeric -> numeric;
            case Other(String name, String holds) ->
                throw new Problem(
                        Code.INVALID_DTYPE,
                        "the column %s holds %s, from row 1 on; %s."
                                .formatted(Problem.quote(name), holds, options.remedyWithout(position, columns())));
        };
    }

    private TableValue read(List<Numeric> picked) {
        long rows = batchStarts[batchRows.length];
        // Finding a list's length may take a pass over its rows.
        budget.limits().requireBodySize(rows);
        picked.forEach(Numeric::countInflation);
        int[] widths = picked.stream().mapToInt(this::width).toArray();
        Shape shape = Shape.of(rows, Arrays.stream(widths).asLongStream().sum());
        List<String> names = names(picked, widths);
        MatrixFill fill = new MatrixFill(picked, widths, batchStarts);
        budget.allocator().useHeap(fill.heapBytes());

        DType promoted = Promotion.of(picked.stream().map(Numeric::dtype).toList());
        TensorType type = new TensorType(promoted, shape);
        budget.spendContent(type.bytes());
        HostTensor matrix = HostTensor.allocate(type, budget.allocator());
        try {
            fill.into(matrix);
        } catch (ColumnWriter.MissingInteger _) {
            // A file's own counts of nulls are optional, so only the values can tell.
            budget.allocator().release(matrix.data());
            TensorType wider = new TensorType(DType.FLOAT64, shape);
            budget.spendContent(wider.bytes() - type.bytes());
            matrix = HostTensor.allocate(wider, budget.allocator());
            fill.into(matrix);
        }
        return new TableValue(matrix, names);
    }

    private int width(Numeric column) {
        int width = column.width();
        if (width <= 0 && batchStarts[batchRows.length] > 0) {
            throw new Problem(
                    Code.SHAPE_MISMATCH,
                    "the column %s holds lists, and its first is empty or all are missing; %s."
                            .formatted(
                                    Problem.quote(column.name()),
                                    options.remedyWithout(fields.indexOf(column), columns())));
        }
        return width;
    }

    /** The elements of a list are named {@code name[0]} and so on, unless that column is the whole matrix. */
    private List<String> names(List<Numeric> picked, int[] widths) {
        if ((picked.size() == 1 && picked.getFirst().isList())
                || TableOptions.arePositions(fields.stream().map(Field::name).toList())) {
            return List.of();
        }
        TableOptions.requireColumnCount(Arrays.stream(widths).asLongStream().sum());
        List<String> names = new ArrayList<>();
        for (int i = 0; i < widths.length; i++) {
            Numeric column = picked.get(i);
            for (int element = 0; element < widths[i]; element++) {
                names.add(column.isList() ? column.name() + "[" + element + "]" : column.name());
                budget.spendName(names.getLast());
            }
        }
        return names;
    }
}
