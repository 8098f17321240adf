/** The ops, by family: each one's operands and options, and its lowering to primitives. */
@NullMarked
package io.warpline.op.catalogue;

import org.jspecify.annotations.NullMarked;
