/** Storage for one process: SQLite and blob files in a data folder. */
@NullMarked
package io.warpline.store.folder;

import org.jspecify.annotations.NullMarked;
