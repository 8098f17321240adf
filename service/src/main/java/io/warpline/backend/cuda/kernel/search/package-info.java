/** Launches the kernels of the nearest-neighbour search. */
@NullMarked
package io.warpline.backend.cuda.kernel.search;

import org.jspecify.annotations.NullMarked;
