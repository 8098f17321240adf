/** Reads the numeric columns of Arrow IPC files and streams. */
@NullMarked
package io.warpline.format.table.arrow;

import org.jspecify.annotations.NullMarked;
