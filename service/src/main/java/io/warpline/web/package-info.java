/** The HTTP API. It has a package for each resource, and {@code http}, {@code access} and {@code tomcat} under them. */
@NullMarked
package io.warpline.web;

import org.jspecify.annotations.NullMarked;
