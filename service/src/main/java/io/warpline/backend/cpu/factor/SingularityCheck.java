package io.warpline.backend.cpu.factor;

import io.warpline.backend.cpu.blas.ColumnMajor;
import io.warpline.backend.cpu.blas.Lapack;
import io.warpline.backend.cpu.blas.Lapack.Triangle;
import java.lang.foreign.MemorySegment;
import java.util.function.IntToDoubleFunction;

/**
 * Tells from its factors whether a scaled matrix is singular to working precision. Rounding seldom leaves such a matrix
 * a pivot of 0, or even a tiny one, so a suspect matrix gets a condition estimate. The GPU applies the same rules, in
 * kernels/factor/singularity.cuh.
 *
 * @param y scratch for a vector of the matrix's order, as {@code z} is
 */
record SingularityCheck(Lapack lapack, ColumnMajor y, ColumnMajor z) {
    private static final double EPSILON = Math.ulp(1.0);
    private static final double MAX_CONDITION = 0x1p51;

    // A singular matrix stays above this pivot, or below this solution, only if its null vector is all but orthogonal
    // to the last axis, or to the probe. Other matrices mostly do, and so cost nothing more.
    private static final double SUSPECT_PIVOT = 0x1p-20;
    private static final double SUSPECT_SOLUTION = 0x1p28;

    private static final long GOLDEN = 0x9E3779B97F4A7C15L;

    /**
     * Estimates the smallest eigenvalue that the matrix would have with a diagonal of ones, by one step of inverse
     * iteration. The matrix is singular if the factorization's rounding errors could account for that.
     */
    boolean ofCholesky(ColumnMajor lower, double[] diagonal) {
        if (peak(i -> diagonal[i] / square(lower.get(i, i))) < 1 / SUSPECT_PIVOT) {
            return false;
        }
        fillWithProbe();
        lapack.substitute(lower, Triangle.LOWER, false, y);
        double quadraticForm = sum(i -> square(y.get(i, 0)));
        lapack.substitute(lower, Triangle.LOWER, true, y);
        double squaredLength = sum(i -> diagonal[i] * square(y.get(i, 0)));
        return !(quadraticForm > (2 + Math.sqrt(y.rows())) * EPSILON * squaredLength);
    }

    /**
     * Estimates the 1-norm of the inverse by one step of Hager's method; the scaled matrix's own is about n at most.
     * Scaling by rows and columns does not even out every matrix, so a large condition number is not enough: the
     * solution must also be that sensitive to errors in proportion to |L||U|, which is what elimination makes.
     */
    boolean ofLu(ColumnMajor lu, MemorySegment pivots) {
        fillWithProbe();
        lapack.solve(lu, pivots, y);
        if (peak(i -> y.get(i, 0)) < SUSPECT_SOLUTION) {
            return false;
        }
        int n = y.rows();
        for (int i = 0; i < n; i++) {
            z.set(i, 0, y.get(i, 0) < 0 ? -1 : 1);
        }
        lapack.substitute(lu, Triangle.UPPER, true, z);
        lapack.substitute(lu, Triangle.UNIT_LOWER, true, z);
        double length = sum(i -> Math.abs(y.get(i, 0)));
        if (n * peak(i -> z.get(i, 0)) < MAX_CONDITION && Double.isFinite(length)) {
            return false;
        }
        double componentwise = sum(k -> {
            double left = Math.abs(z.get(k, 0));
            double right = Math.abs(lu.get(k, k) * y.get(k, 0));
            for (int i = k + 1; i < n; i++) {
                left += Math.abs(z.get(i, 0) * lu.get(i, k));
                right += Math.abs(lu.get(k, i) * y.get(i, 0));
            }
            return left * (right / length);
        });
        return !(componentwise < MAX_CONDITION);
    }

    /** The probe is a fixed vector in [-1, 1) with no pattern, so that no null vector is orthogonal to it by design. */
    private void fillWithProbe() {
        for (int i = 0; i < y.rows(); i++) {
            long mixed = (i + 1L) * GOLDEN;
            y.set(i, 0, (double) ((mixed ^ (mixed >>> 32)) * GOLDEN) * 0x1p-63);
        }
    }

    private double sum(IntToDoubleFunction term) {
        double total = 0;
        for (int i = 0; i < y.rows(); i++) {
            total += term.applyAsDouble(i);
        }
        return total;
    }

    /** The largest magnitude, or NaN if there is one. */
    private double peak(IntToDoubleFunction term) {
        double peak = 0;
        for (int i = 0; i < y.rows(); i++) {
            peak = Math.max(peak, Math.abs(term.applyAsDouble(i)));
        }
        return peak;
    }

    private static double square(double x) {
        return x * x;
    }
}
