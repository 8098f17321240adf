package io.warpline.tensor;

/**
 * The sides of a type's range on which a number that lies outside it becomes the range's end, and is not refused. A float
 * type's ends are its infinities.
 */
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
