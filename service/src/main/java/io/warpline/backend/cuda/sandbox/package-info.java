/** Child processes that work on users' code, and that can reach none of the service's memory, files, keys or network. */
@NullMarked
package io.warpline.backend.cuda.sandbox;

import org.jspecify.annotations.NullMarked;
