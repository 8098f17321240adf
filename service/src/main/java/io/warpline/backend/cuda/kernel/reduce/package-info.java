/** Launches the fused reductions. */
@NullMarked
package io.warpline.backend.cuda.kernel.reduce;

import org.jspecify.annotations.NullMarked;
