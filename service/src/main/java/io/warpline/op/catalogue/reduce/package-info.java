/** The ops that combine or order the elements along an axis. */
@NullMarked
package io.warpline.op.catalogue.reduce;

import org.jspecify.annotations.NullMarked;
