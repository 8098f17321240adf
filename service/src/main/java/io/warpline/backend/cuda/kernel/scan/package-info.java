/** Launches the kernels for running sums. */
@NullMarked
package io.warpline.backend.cuda.kernel.scan;

import org.jspecify.annotations.NullMarked;
