/** Factorizations and linear solvers on the CPU, on LAPACK. */
@NullMarked
package io.warpline.backend.cpu.factor;

import org.jspecify.annotations.NullMarked;
