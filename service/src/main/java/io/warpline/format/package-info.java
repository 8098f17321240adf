/** Reads request bodies into values, and writes tensors in the formats that clients ask for. */
@NullMarked
package io.warpline.format;

import org.jspecify.annotations.NullMarked;
