/** What all CPU kernels share: chunks of values, access to strided memory, and the parallel loop. */
@NullMarked
package io.warpline.backend.cpu.common;

import org.jspecify.annotations.NullMarked;
