package io.warpline.backend.cuda.compile;

/**
 * The generated header that specializes a kernel's file with types, tile sizes or a formula. It is part of a cache key
 * that is looked up at every launch, so it must compare cheaply and by value, and its text is built only for a compile.
 * It holds no user's text, shape or scalar.
 */
public interface VariantHeader {
    /** The text that the kernel includes as {@code variant.cuh}. */
    String text();

    /** One line for people. */
    String summary();
}
