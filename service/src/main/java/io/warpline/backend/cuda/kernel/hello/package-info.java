/** Launches the introductory kernel, which reports where each thread ran. */
@NullMarked
package io.warpline.backend.cuda.kernel.hello;

import org.jspecify.annotations.NullMarked;
