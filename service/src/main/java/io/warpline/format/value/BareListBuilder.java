package io.warpline.format.value;

import io.warpline.format.io.BodyBudget;
import io.warpline.tensor.Shape;

/** Collects bare values in C order, for a reader that works out their shape itself. */
public final class BareListBuilder {
    private final Tape tape;
    private final BareList.Traits traits = new BareList.Traits();

    public BareListBuilder(BodyBudget budget) {
        this.tape = new Tape(budget);
    }

    public void add(Numeral numeral) {
        traits.add(numeral);
        tape.add(numeral);
    }

    /** Moves another builder's values to the end of these. */
    public void takeAll(BareListBuilder other) {
        traits.addAll(other.traits);
        tape.addNumbers(other.tape);
        other.discard();
    }

    /** The values in this shape, which has as many elements as were added. */
    public BareList build(Shape shape) {
        return new BareList(tape, 0, shape, traits, null);
    }

    /** Gives back the memory of values that will not be used. */
    public void discard() {
        tape.release();
    }
}
