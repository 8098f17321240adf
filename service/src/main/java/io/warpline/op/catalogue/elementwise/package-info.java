/** The ops that work on each element alone. */
@NullMarked
package io.warpline.op.catalogue.elementwise;

import org.jspecify.annotations.NullMarked;
