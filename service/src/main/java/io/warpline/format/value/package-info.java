/** The values that a client sent, after parsing and before an op gives them a type. */
@NullMarked
package io.warpline.format.value;

import org.jspecify.annotations.NullMarked;
