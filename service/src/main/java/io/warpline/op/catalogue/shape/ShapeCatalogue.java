package io.warpline.op.catalogue.shape;

import io.warpline.op.Op;
import java.util.List;
import java.util.stream.Stream;

/** The ops of this package, in the order of the manual. */
public final class ShapeCatalogue {
    public static final List<Op> ALL =
            Stream.of(ShapeOps.ALL, CreationOps.ALL).flatMap(List::stream).toList();

    private ShapeCatalogue() {}
}
