/** The bytes of scratch tensors: in spare host memory, and on the local disk when that is short. No record names them. */
@NullMarked
package io.warpline.store.scratch;

import org.jspecify.annotations.NullMarked;
