package io.warpline.op.catalogue.elementwise;

import io.warpline.op.Op;
import java.util.List;
import java.util.stream.Stream;

/** The ops of this package, in the order of the manual. */
public final class ElementwiseCatalogue {
    public static final List<Op> ALL = Stream.of(
                    ArithmeticOps.ALL, LogicOps.ALL, BitwiseOps.ALL, FunctionOps.ALL, MathOps.ALL, FloatOps.ALL)
            .flatMap(List::stream)
            .toList();

    private ElementwiseCatalogue() {}
}
