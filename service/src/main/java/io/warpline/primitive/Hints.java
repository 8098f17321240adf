package io.warpline.primitive;

import org.jspecify.annotations.Nullable;

/** A client's choice of kernel and of threads per block; null leaves the choice to the device. */
public record Hints(@Nullable String kernel, @Nullable Integer block) {
    public static final Hints NONE = new Hints(null, null);
}
