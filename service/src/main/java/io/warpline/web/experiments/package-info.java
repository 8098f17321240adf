/** The lab's routes, under {@code /v1/experiments}. */
@NullMarked
package io.warpline.web.experiments;

import org.jspecify.annotations.NullMarked;
