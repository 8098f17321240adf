package io.warpline.store.tensor;

import io.warpline.store.blob.Blob;

/**
 * One blob of a stored tensor's rows. It replaces {@code updatedRows} of the rows before {@code startRow}, and adds the
 * rows from there up to {@code stopRow}. A put, an append, a row update and a merge of those all have this form.
 *
 * @param added the tick at which it was recorded
 * @param fromVersion the version that it is applied to; 0 if it starts the tensor
 */
record Piece(long added, long fromVersion, long toVersion, long startRow, long stopRow, long updatedRows, Blob blob) {
    /** The member that holds the added rows. */
    static final String ROWS = "rows";

    /** The member that numbers the replaced rows: int64, ascending, with no repeats. */
    static final String INDICES = "indices";

    /** The member that holds the replaced rows' new values. */
    static final String UPDATES = "updates";
}
