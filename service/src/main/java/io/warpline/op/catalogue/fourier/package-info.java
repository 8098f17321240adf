/** Discrete Fourier transforms. */
@NullMarked
package io.warpline.op.catalogue.fourier;

import org.jspecify.annotations.NullMarked;
