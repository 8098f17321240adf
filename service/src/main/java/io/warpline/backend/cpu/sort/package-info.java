/** Sorting and top-k on the CPU. */
@NullMarked
package io.warpline.backend.cpu.sort;

import org.jspecify.annotations.NullMarked;
