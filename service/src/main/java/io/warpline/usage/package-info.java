/** Each tenant's use of the service by day: counted in memory, and saved to the database once a second. */
@NullMarked
package io.warpline.usage;

import org.jspecify.annotations.NullMarked;
