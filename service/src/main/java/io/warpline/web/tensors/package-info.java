/** The routes for stored tensors, under {@code /v1/tensors}. */
@NullMarked
package io.warpline.web.tensors;

import org.jspecify.annotations.NullMarked;
