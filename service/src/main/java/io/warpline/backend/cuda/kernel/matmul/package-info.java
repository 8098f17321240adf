/** Matrix products with cuBLAS, or with the portable kernels that run on every GPU. */
@NullMarked
package io.warpline.backend.cuda.kernel.matmul;

import org.jspecify.annotations.NullMarked;
