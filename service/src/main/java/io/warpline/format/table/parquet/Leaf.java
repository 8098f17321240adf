package io.warpline.format.table.parquet;

import io.warpline.tensor.DType;
import org.apache.parquet.format.Type;
import org.jspecify.annotations.Nullable;

/**
 * How a column of numbers is stored in a Parquet file.
 *
 * @param index its place among the column chunks of a row group
 * @param length the bytes of one value, where those are fixed
 * @param scale the digits after the point, if it holds decimals
 * @param present the definition level of a value that is not null
 * @param inList the definition level from which an entry is an element of a list, or 0 if it holds no lists
 */
record Leaf(
        int index,
        Type type,
        int length,
        DType dtype,
        @Nullable Integer scale,
        int present,
        int inList) {
    boolean isList() {
        return inList > 0;
    }
}
