/** What describes a user's own CUDA kernel: its code, what the compiler makes of it, and how it is launched. */
@NullMarked
package io.warpline.primitive.user;

import org.jspecify.annotations.NullMarked;
