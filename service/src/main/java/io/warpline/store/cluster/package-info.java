/** Storage that several instances share: PostgreSQL, an S3 bucket, and the checks that the two belong together. */
@NullMarked
package io.warpline.store.cluster;

import org.jspecify.annotations.NullMarked;
