package io.warpline.op.catalogue.reduce;

import io.warpline.op.Op;
import java.util.List;
import java.util.stream.Stream;

/** The ops of this package, in the order of the manual. */
public final class ReduceCatalogue {
    public static final List<Op> ALL = Stream.of(
                    ReductionOps.ALL, PartialSumOps.ALL, CumulativeOps.ALL, AxisOps.ALL, OrderOps.ALL, SearchingOps.ALL)
            .flatMap(List::stream)
            .toList();

    private ReduceCatalogue() {}
}
