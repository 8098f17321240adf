package io.warpline.tensor;

/** A tensor as a client gives it to an op: by name, as bare numbers, or as typed data. */
public sealed interface Operand permits Operand.Named, BareValues, HostTensor {
    /** An earlier step's output, an input or a stored tensor. */
    record Named(String name) implements Operand {}
}
