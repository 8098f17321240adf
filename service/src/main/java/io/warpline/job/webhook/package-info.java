/** Tells a URL of a background job's end, as Standard Webhooks describes: signed, and at least once. */
@NullMarked
package io.warpline.job.webhook;

import org.jspecify.annotations.NullMarked;
