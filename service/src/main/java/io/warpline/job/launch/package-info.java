/** Who may launch their own kernels, and the compiling of those while a job is planned. */
@NullMarked
package io.warpline.job.launch;

import org.jspecify.annotations.NullMarked;
