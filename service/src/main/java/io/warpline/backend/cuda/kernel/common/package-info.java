/** The formulas and iteration orders that the fused kernels share. */
@NullMarked
package io.warpline.backend.cuda.kernel.common;

import org.jspecify.annotations.NullMarked;
