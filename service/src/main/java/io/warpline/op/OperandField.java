package io.warpline.op;

/**
 * A field of an op that takes a tensor.
 *
 * @param list whether it takes a list of tensors
 */
public record OperandField(String name, boolean required, boolean list) {
    public static final OperandField A = required("a");
    public static final OperandField B = required("b");
    public static final OperandField X = required("x");

    public static OperandField required(String name) {
        return new OperandField(name, true, false);
    }

    public static OperandField optional(String name) {
        return new OperandField(name, false, false);
    }
}
