/** Launches the kernels that sum rows by segment. */
@NullMarked
package io.warpline.backend.cuda.kernel.segment;

import org.jspecify.annotations.NullMarked;
