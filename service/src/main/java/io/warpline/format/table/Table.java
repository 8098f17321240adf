package io.warpline.format.table;

import java.util.List;

/** A table in a file, whose columns are known and whose rows have not been read. */
public interface Table {
    /** The unnamed index that pandas and R write is not among them. */
    List<Column> columns();

    /** Reads the columns that its {@link TableOptions} pick, as a matrix. */
    TableValue read();
}
