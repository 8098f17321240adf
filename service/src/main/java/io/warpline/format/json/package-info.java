/** Parses JSON into values, and writes tensors as JSON. */
@NullMarked
package io.warpline.format.json;

import org.jspecify.annotations.NullMarked;
