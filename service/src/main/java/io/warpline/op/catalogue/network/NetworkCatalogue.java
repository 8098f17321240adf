package io.warpline.op.catalogue.network;

import io.warpline.op.Op;
import java.util.List;
import java.util.stream.Stream;

/** The ops of this package, in the order of the manual. */
public final class NetworkCatalogue {
    public static final List<Op> ALL = Stream.of(ConvolutionOps.ALL, PoolingOps.ALL, AttentionOp.ALL, LayerOps.ALL)
            .flatMap(List::stream)
            .toList();

    private NetworkCatalogue() {}
}
