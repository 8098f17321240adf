/** What all routes share: decoding a request, choosing the reply's format, paging, and problem documents. */
@NullMarked
package io.warpline.web.http;

import org.jspecify.annotations.NullMarked;
