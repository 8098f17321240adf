package io.warpline.format.table;

import io.warpline.format.table.TypedTable.Cursor;
import io.warpline.format.table.TypedTable.Numeric;
import io.warpline.tensor.HostTensor;
import java.util.ArrayList;
import java.util.List;

/**
 * Decodes a typed table's columns into a row-major matrix, on several cores. One task is a band of neighbouring columns
 * in one batch. It advances them together, so that the matrix's rows are filled while they are in the cache.
 */
final class MatrixFill {
    /** A bound on the heap of a {@link Cursor}'s blocks, and of its column of a {@link Tile}. */
    private static final int CURSOR_BYTES = 40 << 10;

    /** Memory is fetched in pairs of cache lines, so a band of two tiles is faster than two bands of one. */
    private static final int WIDE_BAND = 2 * Tile.COLUMNS;

    private final List<Numeric> columns;
    private final int[] widths;
    private final long[] offsets;
    private final long[] batchStarts;
    private final int batches;
    private final int bandColumns;

    /**
     * @param widths the values that each column has in a row
     * @param batchStarts the first row of each batch, and then the number of rows
     */
    MatrixFill(List<Numeric> columns, int[] widths, long[] batchStarts) {
        this.columns = columns;
        this.widths = widths;
        this.offsets = new long[widths.length];
        for (int i = 1; i < widths.length; i++) {
            offsets[i] = offsets[i - 1] + widths[i - 1];
        }
        this.batchStarts = batchStarts;
        this.batches = batchStarts.length - 1;
        boolean enoughTasks = (long) batches * Math.ceilDiv(columns.size(), WIDE_BAND) >= 2L * Tasks.THREADS;
        this.bandColumns = enoughTasks ? WIDE_BAND : Tile.COLUMNS;
    }

    long heapBytes() {
        return (long) Tasks.THREADS * Math.min(columns.size(), bandColumns) * CURSOR_BYTES;
    }

    void into(HostTensor matrix) {
        int bands = Math.ceilDiv(columns.size(), bandColumns);
        Tasks.runAll((long) batches * bands, task -> {
            int first = (int) (task % bands) * bandColumns;
            fillBand(matrix, (int) (task / bands), first, Math.min(first + bandColumns, columns.size()));
        });
    }

    private void fillBand(HostTensor matrix, int batch, int first, int end) {
        long firstRow = batchStarts[batch];
        long rows = batchStarts[batch + 1] - firstRow;
        if (rows == 0) {
            return;
        }
        List<Tile> tiles = new ArrayList<>();
        List<Cursor> cursors = new ArrayList<>();
        try {
            for (int group = first; group < end; group += Tile.COLUMNS) {
                List<Numeric> members = columns.subList(group, Math.min(group + Tile.COLUMNS, end));
                Tile tile = fitsTile(members, matrix, rows) ? new Tile(matrix, offsets[group]) : null;
                if (tile != null) {
                    tiles.add(tile);
                }
                for (int i = group; i < group + members.size(); i++) {
                    Numeric column = columns.get(i);
                    cursors.add(column.open(
                            batch, new ColumnWriter(column, matrix, tile, offsets[i], widths[i], firstRow, rows)));
                }
            }
            for (long done = 0; done < rows; done += Tile.ROWS) {
                int count = (int) Math.min(Tile.ROWS, rows - done);
                for (Cursor cursor : cursors) {
                    cursor.readUpTo(done + count);
                }
                for (Tile tile : tiles) {
                    tile.flush(firstRow + done, count);
                }
            }
        } finally {
            cursors.forEach(Cursor::close);
        }
    }

    /** A short batch would not repay its tile, and a list's values already lie side by side. */
    private static boolean fitsTile(List<Numeric> members, HostTensor matrix, long rows) {
        return members.size() == Tile.COLUMNS
                && rows >= Tile.ROWS
                && Tile.serves(matrix.dtype())
                && members.stream().noneMatch(Numeric::isList);
    }
}
