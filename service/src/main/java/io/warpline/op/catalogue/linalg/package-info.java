/** Products, factorizations and what is solved with them. */
@NullMarked
package io.warpline.op.catalogue.linalg;

import org.jspecify.annotations.NullMarked;
