/** The streams, buffers and size limits that the readers of all formats share. */
@NullMarked
package io.warpline.format.io;

import org.jspecify.annotations.NullMarked;
