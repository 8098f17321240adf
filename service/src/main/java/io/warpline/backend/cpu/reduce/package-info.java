/** Reductions on the CPU, and their accumulators. */
@NullMarked
package io.warpline.backend.cpu.reduce;

import org.jspecify.annotations.NullMarked;
