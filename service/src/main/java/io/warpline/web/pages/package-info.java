/** The routes that serve the console, the OpenAPI file and Swagger UI. */
@NullMarked
package io.warpline.web.pages;

import org.jspecify.annotations.NullMarked;
