/** Fourier transforms on the CPU, on JTransforms. */
@NullMarked
package io.warpline.backend.cpu.fourier;

import org.jspecify.annotations.NullMarked;
