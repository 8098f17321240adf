/** Everything that outlasts a request. {@code Storage} is the entry, and the clients' writes with their retries are here. */
@NullMarked
package io.warpline.store;

import org.jspecify.annotations.NullMarked;
