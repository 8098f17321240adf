/** Fourier transforms on a GPU, on cuFFT. */
@NullMarked
package io.warpline.backend.cuda.kernel.fourier;

import org.jspecify.annotations.NullMarked;
