/** The route that reports usage, and the count of each tenant's bytes. */
@NullMarked
package io.warpline.web.usage;

import org.jspecify.annotations.NullMarked;
