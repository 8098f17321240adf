/** Runs users' kernels in worker processes. This is the service's side, and {@code child} is the worker's. */
@NullMarked
package io.warpline.backend.cuda.worker;

import org.jspecify.annotations.NullMarked;
