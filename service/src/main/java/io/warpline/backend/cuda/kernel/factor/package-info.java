/** Matrix factorizations and solvers, with the batched kernels or with cuSOLVER. */
@NullMarked
package io.warpline.backend.cuda.kernel.factor;

import org.jspecify.annotations.NullMarked;
