package io.warpline.op.catalogue.linalg;

import io.warpline.op.Op;
import java.util.List;
import java.util.stream.Stream;

/** The ops of this package, in the order of the manual. */
public final class LinalgCatalogue {
    public static final List<Op> ALL =
            Stream.of(LinearAlgebraOps.ALL).flatMap(List::stream).toList();

    private LinalgCatalogue() {}
}
