/** Saved programs: their versions, their blobs, and the parsed form that calls share. */
@NullMarked
package io.warpline.store.program;

import org.jspecify.annotations.NullMarked;
