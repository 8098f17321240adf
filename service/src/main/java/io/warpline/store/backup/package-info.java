/** The commands that copy storage: backup, import, fork and takeover. */
@NullMarked
package io.warpline.store.backup;

import org.jspecify.annotations.NullMarked;
