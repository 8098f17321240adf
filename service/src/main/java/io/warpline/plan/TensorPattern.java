package io.warpline.plan;

import io.warpline.tensor.DType;
import java.util.List;

/** The type of a program's parameter or output: an element type, and a shape in which some extents may be free. */
public record TensorPattern(DType dtype, List<Extent> shape) {
    public sealed interface Extent {}

    public record Fixed(long size) implements Extent {
        @Override
        public String toString() {
            return Long.toString(size);
        }
    }

    /** An extent that each call chooses. It is the same wherever its name recurs in a program. */
    public record Free(String name) implements Extent {
        @Override
        public String toString() {
            return name;
        }
    }

    @Override
    public String toString() {
        return dtype + " " + shape;
    }
}
