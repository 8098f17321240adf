/** What ops are written with: their declarations, the rules for types and shapes, and lazy terms. */
@NullMarked
package io.warpline.op;

import org.jspecify.annotations.NullMarked;
