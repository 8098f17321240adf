package io.warpline.op.catalogue.linalg;

import static io.warpline.op.OperandField.A;
import static io.warpline.op.OperandField.B;
import static io.warpline.op.catalogue.linalg.Factorizations.transposed;

import io.warpline.op.Op;
import io.warpline.op.OpCall;
import io.warpline.op.Shapes;
import io.warpline.op.Term;
import io.warpline.op.catalogue.linalg.Factorizations.Scaled;
import io.warpline.op.catalogue.linalg.Factorizations.Svd;
import io.warpline.primitive.Factor;
import io.warpline.tensor.DType;
import io.warpline.tensor.Promotion;
import io.warpline.tensor.Shape;
import java.util.List;

/** Factorizations and linear solvers, for matrices or batches of them. As in NumPy, all compute in float64. */
final class LinearAlgebraOps {
    private static final Op.Family LINEAR_ALGEBRA = new Op.Family("linear algebra", Factor.class);

    static final List<Op> ALL = List.of(
            LINEAR_ALGEBRA
                    .op("cholesky", "The lower triangular L with a = L @ L.T, from a's lower triangle")
                    .operands(A)
                    .example("{'a': [[4, 2], [2, 10]]}")
                    .lowersTo(LinearAlgebraOps::cholesky),
            LINEAR_ALGEBRA
                    .op("solve", "The x with a @ x = b, for a square a and a vector or matrix b")
                    .operands(A, B)
                    .example("{'a': [[3, 1], [1, 2]], 'b': [9, 8]}")
                    .lowersTo(LinearAlgebraOps::solve),
            LINEAR_ALGEBRA
                    .op("lstsq", "The shortest x that brings a @ x closest to b")
                    .operands(A, B)
                    .example("{'a': [[1, 0], [1, 1], [1, 2]], 'b': [1, 3, 4]}")
                    .lowersTo(LinearAlgebraOps::lstsq),
            LINEAR_ALGEBRA
                    .op(
                            "eigh",
                            "A symmetric matrix's ascending eigenvalues and its eigenvectors, from its lower triangle")
                    .operands(A)
                    .example("{'a': [[2, 1], [1, 2]]}")
                    .lowersTo(List.of("eigenvalues", "eigenvectors"), LinearAlgebraOps::eigh),
            LINEAR_ALGEBRA
                    .op("svd", "The reduced singular value decomposition, a = (u * s) @ vh, with s descending")
                    .operands(A)
                    .example("{'a': [[3, 0], [4, 5], [0, 0]]}")
                    .lowersTo(List.of("u", "s", "vh"), LinearAlgebraOps::svd));

    /** The operands of one call, as stacks over their common batch, and the way back to its results' shape and type. */
    private record Operands(Factorizations factoring, DType type, Term a, long m, long n) {
        static Operands of(OpCall call, List<Term> terms, Shape batch) {
            DType type = Promotion.of(
                    terms.stream().map(it -> Promotion.fractional(it.dtype())).toList());
            Term a = terms.getFirst();
            return new Operands(
                    new Factorizations(call.graph(), batch),
                    type,
                    a,
                    a.shape().extent(-2),
                    a.shape().extent(-1));
        }

        boolean isEmpty() {
            return a.shape().size() == 0 || factoring.batch().size() == 0;
        }

        /** An operand over the whole batch, in the results' type. */
        Term typed(Term matrices) {
            return stack(matrices.cast(type).computed());
        }

        /** An operand over the whole batch. */
        Term stack(Term matrices) {
            long rows = matrices.shape().extent(-2);
            long columns = matrices.shape().extent(-1);
            Shape batch = factoring.batch();
            return matrices.broadcast(batch.followedBy(rows, columns)).reshape(Shape.of(batch.size(), rows, columns));
        }

        Term result(Term stack, long... extents) {
            Term shaped = stack.cast(type).reshape(factoring.batch().followedBy(extents));
            return Term.of(factoring.graph(), shaped.view()); // none of this step's work is left for a later kernel
        }

        Term zeros(long... extents) {
            return Term.full(factoring.graph(), type, 0, factoring.batch().followedBy(extents));
        }
    }

    /**
     * The operands of a @ x = b.
     *
     * @param b as matrices, even if it came as a vector
     * @param solution the shape of each x
     */
    private record Equations(Operands operands, Term b, Shape solution) {
        static Equations of(OpCall call) {
            List<Term> terms = call.widened(A, B);
            Shape a = requireMatrices(terms.get(0)).shape();
            Shape given = terms.get(1).shape();
            Term b = given.rank() == 1 ? terms.get(1).reshape(given.followedBy(1)) : terms.get(1);
            if (given.rank() == 0 || b.shape().extent(-2) != a.extent(-2)) {
                throw Shapes.mismatch(
                        B.name(),
                        "a is %s and b is %s; give b as a vector of %d elements, or as matrices of %d rows."
                                .formatted(a, given, a.extent(-2), a.extent(-2)));
            }
            Shape batch = Shapes.common(batchOf(a), batchOf(b.shape()))
                    .orElseThrow(() -> Shapes.mismatch(
                            B.name(),
                            "a is %s and b is %s, whose batches do not broadcast; %s"
                                    .formatted(a, given, Shapes.BROADCAST_RULE)));
            Shape solution = given.rank() == 1 ? Shape.of(a.extent(-1)) : Shape.of(a.extent(-1), given.extent(-1));
            return new Equations(Operands.of(call, terms, batch), b, solution);
        }

        boolean isEmpty() {
            return operands.isEmpty() || b.shape().size() == 0;
        }
    }

    private LinearAlgebraOps() {}

    private static Shape batchOf(Shape matrices) {
        return matrices.axes(0, matrices.rank() - 2);
    }

    private static Term requireMatrices(Term a) {
        if (a.shape().rank() < 2) {
            throw Shapes.mismatch(A.name(), "a is %s; give a matrix, or a batch of them.".formatted(a.shape()));
        }
        return a;
    }

    private static Operands requireSquare(Operands given, String remedy) {
        if (given.m != given.n) {
            throw Shapes.mismatch(A.name(), "a is %s, which is not square; %s.".formatted(given.a.shape(), remedy));
        }
        return given;
    }

    private static Operands single(OpCall call) {
        Term a = requireMatrices(call.term(A));
        return Operands.of(call, List.of(a), batchOf(a.shape()));
    }

    private static Term cholesky(OpCall call) {
        Operands given = requireSquare(single(call), "give a symmetric matrix");
        return given.isEmpty()
                ? given.zeros(given.n, given.n)
                : given.result(given.factoring.cholesky(given.typed(given.a)), given.n, given.n);
    }

    private static List<Term> eigh(OpCall call) {
        Operands given = requireSquare(single(call), "give a symmetric matrix, or use svd");
        long n = given.n;
        if (given.isEmpty()) {
            return List.of(given.zeros(n), given.zeros(n, n));
        }
        Factorizations.Eigen eigen = given.factoring.eigh(given.typed(given.a));
        return List.of(given.result(eigen.values(), n), given.result(eigen.vectors(), n, n));
    }

    private static List<Term> svd(OpCall call) {
        Operands given = single(call);
        long m = given.m;
        long n = given.n;
        long k = Math.min(m, n);
        if (given.isEmpty()) {
            return List.of(given.zeros(m, k), given.zeros(k), given.zeros(k, n));
        }
        Svd svd;
        if (TallQr.suits(Math.max(m, n), k)) {
            Scaled scaled = given.factoring.scaleMatrices(A, given.stack(given.a));
            Svd ofScaled = decompose(given.factoring, scaled.values());
            svd = new Svd(ofScaled.u(), ofScaled.s().times(scaled.unit()), ofScaled.vh());
        } else {
            svd = given.factoring.svd(given.typed(given.a));
        }
        return List.of(given.result(svd.u(), m, k), given.result(svd.s(), k), given.result(svd.vh(), k, n));
    }

    /** The SVD of scaled matrices. Very tall or wide ones are first reduced by a QR factorization. */
    private static Svd decompose(Factorizations factoring, Term a) {
        long m = a.shape().extent(1);
        long n = a.shape().extent(2);
        if (TallQr.suits(n, m)) {
            return transposed(decompose(factoring, transposed(a)));
        }
        if (!TallQr.suits(m, n)) {
            return factoring.svd(a);
        }
        TallQr qr = new TallQr(factoring, a);
        Svd small = factoring.svd(qr.r());
        return new Svd(qr.times(small.u()), small.s(), small.vh());
    }

    private static Term solve(OpCall call) {
        Equations equations = Equations.of(call);
        Operands given = requireSquare(equations.operands, "use lstsq");
        if (equations.isEmpty()) {
            return given.zeros(equations.solution.toArray());
        }
        Term x = given.factoring.solve(given.typed(given.a), given.typed(equations.b));
        return given.result(x, equations.solution.toArray());
    }

    /** By the SVD, with NumPy's cut-off: a QR alone gives huge coefficients for collinear columns. */
    private static Term lstsq(OpCall call) {
        Equations equations = Equations.of(call);
        Operands given = equations.operands;
        if (equations.isEmpty()) {
            return given.zeros(equations.solution.toArray());
        }
        boolean direct = given.m >= given.n
                && !TallQr.suits(given.m, given.n)
                && equations.b.shape().extent(-1) <= Factor.MAX_LSTSQ_SIDES;
        Term x = direct
                ? given.factoring.leastSquares(given.typed(given.a), given.typed(equations.b))
                : leastSquaresByProducts(equations);
        return given.result(x, equations.solution.toArray());
    }

    private static Term leastSquaresByProducts(Equations equations) {
        Operands given = equations.operands;
        Factorizations factoring = given.factoring;
        Scaled scaledA = factoring.scaleMatrices(A, given.stack(given.a));
        Scaled scaledB = factoring.scaleColumns(B, given.stack(equations.b));
        Term a = scaledA.values();
        Term b = scaledB.values();
        if (TallQr.suits(given.m, given.n)) {
            TallQr qr = new TallQr(factoring, a);
            a = qr.r();
            b = qr.transposeTimes(b);
        }
        Svd svd = decompose(factoring, a);
        Term s = transposed(svd.s());
        Term cutOff = s.rearrange(it -> it.slice(1, 0, 1, 1))
                .times(Factorizations.EPSILON * (double) Math.max(given.m, given.n));
        Term along = factoring.product(transposed(svd.u()), b).dividedBy(s);
        Term kept = Term.where(cutOff.less(s), along, along.filled(0));
        // The ratio of the units may not fit, but its root does.
        Term root = scaledB.unit().sqrt().dividedBy(scaledA.unit().sqrt());
        return factoring.product(transposed(svd.vh()), kept).times(root).times(root);
    }
}
