/** How a plan runs on a lane: its memory, its launches and their times, and the recordings that replay them. */
@NullMarked
package io.warpline.executor.run;

import org.jspecify.annotations.NullMarked;
