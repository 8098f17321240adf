/**
 * Chooses a kernel for each primitive, as a pure function. Start at {@code Kernels}. A sub-package launches the CUDA
 * sources in the folder of its name: {@code scan} those in kernels/scan/.
 */
@NullMarked
package io.warpline.backend.cuda.kernel;

import org.jspecify.annotations.NullMarked;
