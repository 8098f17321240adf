/** Which waiting jobs can share a pass, and how they become one job and get their own results back. Nothing runs here. */
@NullMarked
package io.warpline.executor.batch;

import org.jspecify.annotations.NullMarked;
