/** The bytes of scratch tensors: on the device that computed them, in spare host memory, or on the local disk when that is short. No record names them. */
@NullMarked
package io.warpline.store.scratch;

import org.jspecify.annotations.NullMarked;
