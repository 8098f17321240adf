/** Chooses a kernel for each primitive, as a pure function. Each sub-package launches the same folder of kernels/. */
@NullMarked
package io.warpline.backend.cuda.kernel;

import org.jspecify.annotations.NullMarked;
