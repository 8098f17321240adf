package io.warpline.backend.cuda.kernel.split;

/**
 * The flags that the survey kernel sets after it has examined two split operands. split/verdict.cuh explains the bits.
 */
record SplitFindings(int bits) {
    static final int SOME_MAY_FAIL = 1;
    static final int MANY_FAIL = 2;
    static final int REFUSED = 4;
    static final int TF32_OVERFLOWS = 8;
    static final int A_HAS_INFINITIES = 16;
    static final int B_HAS_INFINITIES = 32;
    static final int A_HAS_TINY = 64;
    static final int B_HAS_TINY = 128;

    private static final float TINY_SCALE = 0x1p23f;

    boolean any(int findings) {
        return (bits & findings) != 0;
    }

    /** The factor that keeps every TF32 part of {@code a} from being subnormal. */
    float aScale() {
        return any(A_HAS_TINY) ? TINY_SCALE : 1;
    }

    float bScale() {
        return any(B_HAS_TINY) ? TINY_SCALE : 1;
    }
}
