package io.warpline.primitive.user;

import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * A user's CUDA C++, and which of its kernels is meant. None of this text can be trusted.
 *
 * @param entry a kernel's name or a template's instance, or null if the source should have only one kernel
 * @param defines macros, whose names are C identifiers
 */
public record KernelCode(String source, @Nullable String entry, SortedMap<String, String> defines) {}
