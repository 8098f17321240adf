/** What can be known of a program before it is called: whether it can run, what it gives, and whether calls can share a pass. */
@NullMarked
package io.warpline.plan.analysis;

import org.jspecify.annotations.NullMarked;
