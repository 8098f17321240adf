/** Runs jobs, either while the client waits or from a durable queue in the background. */
@NullMarked
package io.warpline.job;

import org.jspecify.annotations.NullMarked;
