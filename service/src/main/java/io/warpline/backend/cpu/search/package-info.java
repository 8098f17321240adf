/** Exhaustive nearest-neighbour search on the CPU. */
@NullMarked
package io.warpline.backend.cpu.search;

import org.jspecify.annotations.NullMarked;
