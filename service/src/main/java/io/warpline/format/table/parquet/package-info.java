/** Reads the numeric columns of Parquet files. */
@NullMarked
package io.warpline.format.table.parquet;

import org.jspecify.annotations.NullMarked;
