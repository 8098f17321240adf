/** What the table formats share: columns, the options that pick them, and the matrix that they become. */
@NullMarked
package io.warpline.format.table;

import org.jspecify.annotations.NullMarked;
