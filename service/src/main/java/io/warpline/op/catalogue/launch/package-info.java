/** The op {@code launch}, which runs a user's own CUDA kernel: its fields, and the checks of its arguments and its grid. */
@NullMarked
package io.warpline.op.catalogue.launch;

import org.jspecify.annotations.NullMarked;
