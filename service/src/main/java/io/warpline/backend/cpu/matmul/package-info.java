/** Matrix products on the CPU, on OpenBLAS or in plain Java. */
@NullMarked
package io.warpline.backend.cpu.matmul;

import org.jspecify.annotations.NullMarked;
