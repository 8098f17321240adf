/** Results that stay on their device when a job stores them as scratch tensors, until they are dropped or evicted. */
@NullMarked
package io.warpline.executor.held;

import org.jspecify.annotations.NullMarked;
