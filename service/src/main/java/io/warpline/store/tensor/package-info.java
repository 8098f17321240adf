/** Stored tensors, which are versioned and made of pieces, and the quota that bounds what a tenant keeps. */
@NullMarked
package io.warpline.store.tensor;

import org.jspecify.annotations.NullMarked;
