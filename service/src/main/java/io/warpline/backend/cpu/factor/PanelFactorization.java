package io.warpline.backend.cpu.factor;

import static java.lang.foreign.ValueLayout.JAVA_INT;

import io.warpline.backend.Bindings;
import io.warpline.backend.cpu.blas.ColumnMajor;
import io.warpline.backend.cpu.blas.Lapack;
import io.warpline.backend.cpu.blas.Lapack.Triangle;
import io.warpline.backend.cpu.common.Cores;
import java.lang.foreign.MemorySegment;

/**
 * Cholesky and LU factorization a panel of columns at a time. The cores share the tiles that each panel updates, and a
 * job can stop between them, which it could not in one call of LAPACK.
 */
public record PanelFactorization(Lapack lapack, Bindings bindings) {
    private static final int PANEL = 256;

    private interface Tile {
        void update(int first, int count);
    }

    /** Overwrites the lower triangle with its factor, and says whether every pivot was positive. */
    boolean cholesky(ColumnMajor a) {
        int n = a.rows();
        for (int start = 0; start < n; start += PANEL) {
            int first = start;
            int width = Math.min(PANEL, n - first);
            ColumnMajor corner = a.block(first, first, width, width);
            if (lapack.cholesky(corner) != 0) {
                return false;
            }
            inTiles(
                    first + width,
                    n,
                    (i, height) -> lapack.substituteFromRight(corner, a.block(i, first, height, width)));
            inTiles(
                    first + width,
                    n,
                    (j, count) -> lapack.subtractProduct(
                            a.block(j, j, n - j, count),
                            a.block(j, first, n - j, width),
                            a.block(j, first, count, width),
                            true));
        }
        return true;
    }

    /** Overwrites the matrix with L and U, as LAPACK's getrf does, and says whether no pivot was 0. */
    boolean lu(ColumnMajor a, MemorySegment pivots) {
        int n = a.rows();
        for (int start = 0; start < n; start += PANEL) {
            int first = start;
            int width = Math.min(PANEL, n - first);
            int end = first + width;
            if (lapack.lu(a.block(first, first, n - first, width), pivots.asSlice((long) first * Integer.BYTES)) != 0) {
                return false;
            }
            for (int k = first; k < end; k++) {
                pivots.setAtIndex(JAVA_INT, k, pivots.getAtIndex(JAVA_INT, k) + first);
            }
            inTiles(0, first, (j, count) -> lapack.swapRows(a.block(0, j, n, count), first, end, pivots));
            inTiles(end, n, (j, count) -> {
                lapack.swapRows(a.block(0, j, n, count), first, end, pivots);
                ColumnMajor upper = a.block(first, j, width, count);
                lapack.substitute(a.block(first, first, width, width), Triangle.UNIT_LOWER, false, upper);
                lapack.subtractProduct(
                        a.block(end, j, n - end, count), a.block(end, first, n - end, width), upper, false);
            });
        }
        return true;
    }

    private void inTiles(int from, int to, Tile tile) {
        if (from < to) {
            Cores.share(Math.ceilDiv(to - from, PANEL), PANEL * PANEL, bindings, _ -> number -> {
                int first = from + (int) number * PANEL;
                tile.update(first, Math.min(PANEL, to - first));
            });
        }
    }
}
