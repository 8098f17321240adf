/** The passes that save launches and memory traffic when a graph is fitted to a device. */
@NullMarked
package io.warpline.plan.fusion;

import org.jspecify.annotations.NullMarked;
