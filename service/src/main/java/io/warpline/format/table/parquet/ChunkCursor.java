package io.warpline.format.table.parquet;

import io.warpline.format.io.Limits;
import io.warpline.format.table.ColumnWriter;
import io.warpline.format.table.TypedTable;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Reads one column of one row group, a block of entries at a time. An entry's definition level says whether it is a value
 * or what is null, and its repetition level is 0 where a new row begins.
 */
final class ChunkCursor implements TypedTable.Cursor {
    private static final int BLOCK = ColumnWriter.BLOCK;

    private final Pages pages;
    private final Leaf leaf;
    private final long rows;
    private final ColumnWriter writer;
    private final PageValues decoder;
    private final int[] definitions = new int[BLOCK];
    private final int[] repetitions = new int[BLOCK];
    private final long[] values = new long[BLOCK];

    private Pages.@Nullable Page page;
    private PageValues.@Nullable Reader reader;
    private int leftInPage;
    /** The values that the current row's list has had. */
    private int listLength;

    private long listsBegun;

    ChunkCursor(Pages pages, Leaf leaf, long rows, ColumnWriter writer, PageValues decoder) {
        this.pages = pages;
        this.leaf = leaf;
        this.rows = rows;
        this.writer = writer;
        this.decoder = decoder;
        this.listLength = writer.width();
    }

    /** The length of the first list that is not null, or -1 if there is none. */
    static int firstListLength(Pages pages, Leaf leaf, long rows, Limits limits) {
        int[] definitions = new int[BLOCK];
        int[] repetitions = new int[BLOCK];
        int length = -1;
        long nulls = 0;
        for (Pages.Page page = pages.next(); page != null; page = pages.next()) {
            for (int left = page.entries(); left > 0; left -= Math.min(left, BLOCK)) {
                page.repetition().read(repetitions, Math.min(left, BLOCK));
                page.definition().read(definitions, Math.min(left, BLOCK));
                for (int i = 0; i < Math.min(left, BLOCK); i++) {
                    if (length >= 0 && repetitions[i] == 0) {
                        return length;
                    }
                    if (definitions[i] == leaf.inList() - 1) {
                        return 0;
                    }
                    if (definitions[i] >= leaf.inList()) {
                        length = Math.addExact(Math.max(length, 0), 1);
                    } else {
                        TypedTable.require(++nulls <= rows, "a column has more values than its table has rows");
                    }
                }
                limits.requireBodySize(length);
            }
        }
        return length;
    }

    @Override
    public void readUpTo(long wanted) {
        // After the last row it goes on to the chunk's end, where a list may prove too long.
        while ((writer.rows() < wanted || wanted == rows) && readBlock(mostEntries(wanted))) {}
        if (writer.rows() < wanted && leaf.isList()) {
            requireWholeList();
        }
        TypedTable.require(writer.rows() >= wanted, "a column has fewer values than its table has rows");
    }

    private int mostEntries(long wantedRows) {
        return leaf.isList() ? BLOCK : Math.clamp(wantedRows - writer.rows(), 1, BLOCK);
    }

    private boolean readBlock(int mostEntries) {
        while (leftInPage == 0 || page == null) {
            page = pages.next();
            reader = null;
            if (page == null) {
                return false;
            }
            leftInPage = page.entries();
        }
        int count = Math.min(leftInPage, mostEntries);
        leftInPage -= count;
        boolean full = leaf.present() == 0 || page.definition().skipIfAll(leaf.present(), count);
        if (!full) {
            page.definition().read(definitions, count);
        }
        if (leaf.isList()) {
            page.repetition().read(repetitions, count);
            if (full) {
                Arrays.fill(definitions, 0, count, leaf.present());
            }
            requireEqualLists(count);
        }
        int present = full ? count : countPresent(count);
        if (present > 0) {
            // A page of nulls alone may have no bytes for its values, not even their header.
            reader = reader == null ? decoder.of(page, pages.dictionary()) : reader;
            reader.read(values, present);
        }
        if (full) {
            writer.put(values, 0, count);
        } else {
            putWithNulls(count);
        }
        return true;
    }

    private int countPresent(int count) {
        int present = 0;
        for (int i = 0; i < count; i++) {
            present += definitions[i] == leaf.present() ? 1 : 0;
        }
        return present;
    }

    private void putWithNulls(int count) {
        int used = 0;
        for (int i = 0; i < count; ) {
            int run = 0;
            while (i + run < count && definitions[i + run] == leaf.present()) {
                run++;
            }
            if (run > 0) {
                writer.put(values, used, run);
                used += run;
                i += run;
            } else {
                writer.putMissing(definitions[i++] < leaf.inList() ? writer.width() : 1);
            }
        }
    }

    private void requireEqualLists(int count) {
        int width = writer.width();
        int inList = leaf.inList();
        for (int i = 0; i < count; i++) {
            if (repetitions[i] == 0) {
                requireWholeList();
                listsBegun++;
                // One level below an element is an empty list, and further below is a null one, which is a row of NaN.
                listLength = definitions[i] >= inList ? 1 : definitions[i] == inList - 1 ? 0 : width;
                if (listLength == 0) {
                    requireWholeList();
                }
            } else if (++listLength > width) {
                throw writer.ragged(listsBegun - 1, "over " + width);
            }
        }
    }

    private void requireWholeList() {
        if (listLength != writer.width()) {
            throw writer.ragged(listsBegun - 1, Integer.toString(listLength));
        }
    }

    @Override
    public void close() {
        decoder.releasePage();
        pages.close();
    }
}
