/** Evaluates expression trees on the CPU, with one loop for each operator. */
@NullMarked
package io.warpline.backend.cpu.elementwise;

import org.jspecify.annotations.NullMarked;
