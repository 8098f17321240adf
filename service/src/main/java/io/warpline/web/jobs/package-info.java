/** The routes that run work: {@code /v1/jobs} and {@code POST /v1/ops/NAME}. */
@NullMarked
package io.warpline.web.jobs;

import org.jspecify.annotations.NullMarked;
