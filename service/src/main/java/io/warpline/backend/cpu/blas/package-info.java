/** The bindings to OpenBLAS and its LAPACK. */
@NullMarked
package io.warpline.backend.cpu.blas;

import org.jspecify.annotations.NullMarked;
