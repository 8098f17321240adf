package io.warpline.format.binary;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.value.Value;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Operand;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import org.apache.commons.io.function.Uncheck;

/** A tensor whose elements are still unread in the body, so that they can stream to storage. It is read once. */
public final class TensorStream implements Value {
    private final TensorType type;
    private final BinaryInput in;
    private final BodyBudget budget;
    private final String what;
    private long done;

    /** @param what the name of all that the body should hold, for a message about bytes that follow it */
    TensorStream(TensorType type, BinaryInput in, BodyBudget budget, String what) {
        this.type = type;
        this.in = in;
        this.budget = budget;
        this.what = what;
    }

    public TensorType type() {
        return type;
    }

    /** Fills {@code into} with the next elements. The call that takes the last of them also checks the body's end. */
    public void read(MemorySegment into) throws IOException {
        in.elements(type, done, into);
        done += into.byteSize();
        if (done == type.bytes()) {
            in.requireEnd(what);
        }
    }

    @Override
    public String description() {
        return "a tensor of " + type;
    }

    @Override
    public Operand operand() {
        HostTensor tensor = HostTensor.allocate(type, budget.allocator());
        Uncheck.run(() -> read(tensor.data()));
        return tensor;
    }
}
