package io.warpline.format.value;

import io.warpline.problem.Problem;
import io.warpline.tensor.Names;
import io.warpline.tensor.Operand;
import org.jspecify.annotations.Nullable;

/** A JSON string that is short enough for the heap. */
public record StringValue(String text) implements Value {
    public static final int MAX_LENGTH = 1024;

    @Override
    public String description() {
        return "the string " + Problem.quote(text);
    }

    @Override
    public boolean isText() {
        return true;
    }

    @Override
    public Operand operand() {
        Numeral numeral = nonFinite();
        return numeral == null ? new Operand.Named(Names.require(text)) : new NumberValue(numeral);
    }

    /** The number that this spells, if it is one that JSON has no other way to write. */
    public @Nullable Numeral nonFinite() {
        return switch (text) {
            case "NaN" -> Numeral.nonFinite(Double.NaN);
            case "Infinity" -> Numeral.nonFinite(Double.POSITIVE_INFINITY);
            case "-Infinity", "-Inf" -> Numeral.nonFinite(Double.NEGATIVE_INFINITY);
            default -> null;
        };
    }
}
