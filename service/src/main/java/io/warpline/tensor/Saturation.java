package io.warpline.tensor;

/** Says on which sides of a type's range a number is clamped instead of refused. A float is clamped to infinity. */
public enum Saturation {
    NONE,
    BELOW,
    ABOVE,
    BOTH;

    /** Whether a number that is out of range saturates, given its sign. */
    public boolean covers(boolean negative) {
        return this == BOTH || this == (negative ? BELOW : ABOVE);
    }
}
