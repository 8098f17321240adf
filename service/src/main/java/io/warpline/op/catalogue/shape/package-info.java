/** The ops that make, rearrange and index tensors. */
@NullMarked
package io.warpline.op.catalogue.shape;

import org.jspecify.annotations.NullMarked;
