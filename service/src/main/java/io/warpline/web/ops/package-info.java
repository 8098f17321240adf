/** The routes that describe the catalogue, under {@code GET /v1/ops}. */
@NullMarked
package io.warpline.web.ops;

import org.jspecify.annotations.NullMarked;
