/** Launches the fused kernel that keeps whole rows in registers, as for a softmax. */
@NullMarked
package io.warpline.backend.cuda.kernel.rows;

import org.jspecify.annotations.NullMarked;
