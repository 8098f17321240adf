/** Launches the kernels that sort rows or select their top elements. */
@NullMarked
package io.warpline.backend.cuda.kernel.order;

import org.jspecify.annotations.NullMarked;
