/** Launches the kernels of the lab's experiments. */
@NullMarked
package io.warpline.backend.cuda.kernel.lab;

import org.jspecify.annotations.NullMarked;
