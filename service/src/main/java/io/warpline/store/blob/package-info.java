/** Immutable, checksummed safetensors files: how they are written, read and removed, wherever they are kept. */
@NullMarked
package io.warpline.store.blob;

import org.jspecify.annotations.NullMarked;
