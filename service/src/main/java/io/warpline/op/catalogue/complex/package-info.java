/** The ops that make and split complex numbers, and the lowerings with which other ops serve them. */
@NullMarked
package io.warpline.op.catalogue.complex;

import org.jspecify.annotations.NullMarked;
