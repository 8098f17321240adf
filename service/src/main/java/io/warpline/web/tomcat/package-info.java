/** Extensions of Tomcat: a minimum transfer rate, busy polling, and problem documents for its own errors. */
@NullMarked
package io.warpline.web.tomcat;

import org.jspecify.annotations.NullMarked;
