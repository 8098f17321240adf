/** The budgets for the host memory and the Java heap that requests use, which tenants share fairly. */
@NullMarked
package io.warpline.memory;

import org.jspecify.annotations.NullMarked;
