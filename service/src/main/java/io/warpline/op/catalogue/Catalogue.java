package io.warpline.op.catalogue;

import io.warpline.op.Op;
import io.warpline.op.catalogue.complex.ComplexCatalogue;
import io.warpline.op.catalogue.elementwise.ElementwiseCatalogue;
import io.warpline.op.catalogue.fourier.FourierOps;
import io.warpline.op.catalogue.launch.LaunchOp;
import io.warpline.op.catalogue.linalg.LinalgCatalogue;
import io.warpline.op.catalogue.linalg.MatmulOp;
import io.warpline.op.catalogue.network.NetworkCatalogue;
import io.warpline.op.catalogue.reduce.ReduceCatalogue;
import io.warpline.op.catalogue.shape.ShapeCatalogue;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** The list of all ops, from which the routes, the OpenAPI paths and the checks of a job are derived. */
public final class Catalogue {
    private static final List<Op> OPS = ComplexCatalogue.extend(Stream.of(
                    MatmulOp.ALL,
                    ElementwiseCatalogue.ALL,
                    ReduceCatalogue.ALL,
                    SearchOp.ALL,
                    ShapeCatalogue.ALL,
                    ComplexCatalogue.ALL,
                    LinalgCatalogue.ALL,
                    FourierOps.ALL,
                    NetworkCatalogue.ALL,
                    RandomOps.ALL,
                    ThreadMapOp.ALL)
            .flatMap(List::stream)
            .toList());
    private static final Map<String, Op> BY_NAME = Stream.concat(OPS.stream(), Stream.of(LaunchOp.OP))
            .collect(Collectors.toMap(Op::name, Function.identity()));

    private Catalogue() {}

    /** The built-in ops, which are all but {@link LaunchOp}. */
    public static List<Op> ops() {
        return OPS;
    }

    public static Optional<Op> find(String name) {
        return Optional.ofNullable(BY_NAME.get(name));
    }

    /** The op of this name, or a problem with the code {@code ifUnknown}. */
    public static Op named(String name, Code ifUnknown) {
        Op op = BY_NAME.get(name);
        if (op == null) {
            throw new Problem(ifUnknown, "there is no op " + Problem.quote(name) + "; GET /v1/ops lists them.");
        }
        return op;
    }
}
