/** Launches the kernel that takes elements by index. */
@NullMarked
package io.warpline.backend.cuda.kernel.gather;

import org.jspecify.annotations.NullMarked;
