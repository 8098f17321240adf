/** Reads text tables as spreadsheets and numerical programs save them, and writes CSV. */
@NullMarked
package io.warpline.format.table.csv;

import org.jspecify.annotations.NullMarked;
