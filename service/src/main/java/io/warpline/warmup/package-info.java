/** The requests that a new process sends to itself, so that its first users find it compiled. */
@NullMarked
package io.warpline.warmup;

import org.jspecify.annotations.NullMarked;
