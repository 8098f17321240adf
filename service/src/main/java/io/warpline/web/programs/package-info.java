/** The routes that save, describe and delete programs. A call of one is a job, which {@code web.jobs} serves. */
@NullMarked
package io.warpline.web.programs;

import org.jspecify.annotations.NullMarked;
