package io.warpline.op;

import io.warpline.tensor.BareComplex;
import io.warpline.tensor.BareValues;

/** An operand whose name has been resolved: either a typed {@link Term}, or bare numbers that have no type yet. */
public sealed interface Argument permits Term, Argument.Bare {
    record Bare(BareValues values) implements Argument {}

    default boolean isComplex() {
        return switch (this) {
            case Term term -> term.dtype().isComplex();
            case Bare(BareValues values) -> values instanceof BareComplex;
        };
    }
}
