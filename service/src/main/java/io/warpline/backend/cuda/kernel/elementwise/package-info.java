/** Launches the fused elementwise kernels. */
@NullMarked
package io.warpline.backend.cuda.kernel.elementwise;

import org.jspecify.annotations.NullMarked;
