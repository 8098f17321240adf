/** What ties a line of the log, or a span, to its tenant, its job and its trace. */
@NullMarked
package io.warpline.job.log;

import org.jspecify.annotations.NullMarked;
