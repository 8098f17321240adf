/** The pool of devices and lanes: placement, admission, device memory and the devices' copies of stored tensors. */
@NullMarked
package io.warpline.executor;

import org.jspecify.annotations.NullMarked;
