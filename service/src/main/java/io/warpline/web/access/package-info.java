/** Authentication by API key, the rights to each route, and the filters that guard the service. */
@NullMarked
package io.warpline.web.access;

import org.jspecify.annotations.NullMarked;
