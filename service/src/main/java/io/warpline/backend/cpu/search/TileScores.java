package io.warpline.backend.cpu.search;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;

import io.warpline.backend.Bindings;
import io.warpline.backend.cpu.common.Chunk;
import io.warpline.backend.cpu.common.Elements;
import io.warpline.backend.cpu.elementwise.Casts;
import io.warpline.primitive.Search;
import io.warpline.primitive.Search.Metric;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.function.IntConsumer;

/** Scores a tile of corpus rows against a batch of queries, in float64 and a fixed order. Each thread needs its own. */
final class TileScores {
    static final int ROWS = 16;

    /** A sum of squares below this may have lost some of them to underflow. */
    private static final double MIN_SUM_OF_SQUARES = 0x1p-900;

    private final Search search;
    private final Elements corpus;
    private final MemorySegment queries;
    private final Chunk raw;
    private final Chunk[] rows = new Chunk[ROWS];
    private final double[] query;
    private final double[][] sums;
    private final double[] squares = new double[ROWS];
    private long firstRow;

    /** @param queries float64 [count, dimension] */
    TileScores(Search search, Bindings bindings, MemorySegment queries, int count) {
        this.search = search;
        this.corpus = Elements.of(search.corpus(), bindings);
        this.queries = queries;
        int length = Chunk.lengthFor(search.dimension());
        raw = new Chunk(corpus.dtype(), length);
        Arrays.setAll(rows, _ -> new Chunk(DType.FLOAT64, length));
        query = new double[length];
        sums = new double[count][ROWS];
    }

    void compute(long firstRow, int rowCount) {
        this.firstRow = firstRow;
        Arrays.stream(sums).forEach(it -> Arrays.fill(it, 0));
        Arrays.fill(squares, 0);
        long dimension = search.dimension();
        for (long start = 0; start < dimension; start += Chunk.LENGTH) {
            int length = Chunk.lengthFor(dimension - start);
            for (int r = 0; r < rowCount; r++) {
                readRow(r, start, length);
                if (search.metric() == Metric.COSINE) {
                    squares[r] += squares(rows[r].floats, length);
                }
            }
            for (int q = 0; q < sums.length; q++) {
                readQuery(q, start, length);
                for (int r = 0; r < rowCount; r += 4) {
                    addFourRows(r, length, sums[q]);
                }
            }
        }
    }

    private void readRow(int r, long start, int length) {
        corpus.read(search.corpus().layout().offset() + (firstRow + r) * search.rowStride() + start, 1, raw, 0, length);
        Casts.apply(raw, rows[r], length);
    }

    private void readQuery(int q, long start, int length) {
        MemorySegment.copy(queries, JAVA_DOUBLE, (q * search.dimension() + start) * Double.BYTES, query, 0, length);
    }

    /** Rounded to the scores' type, so that rows are ranked by what the client sees. */
    double score(int q, int r, double queryNorm) {
        double sum = sums[q][r];
        double score = leftRange(sum, squares[r]) && !Double.isNaN(queryNorm)
                ? scaledScore(q, r, queryNorm)
                : score(sum, squares[r], queryNorm);
        return corpus.dtype() == DType.FLOAT64 ? score : (float) score;
    }

    private double score(double sum, double rowSquares, double queryNorm) {
        return switch (search.metric()) {
            case DOT -> sum;
            case L2 -> Math.sqrt(sum);
            case COSINE ->
                (queryNorm == 0 || rowSquares == 0) && !Double.isNaN(sum)
                        ? 0
                        : Math.clamp(sum / queryNorm / Math.sqrt(rowSquares), -1, 1);
        };
    }

    /** Whether the sums may have overflowed or underflowed on the way to a score that fits its type. */
    private boolean leftRange(double sum, double rowSquares) {
        if (search.metric() == Metric.DOT) {
            return !Double.isFinite(sum);
        }
        double summed = search.metric() == Metric.L2 ? sum : rowSquares;
        return corpus.dtype() == DType.FLOAT64 && (summed < MIN_SUM_OF_SQUARES || Double.isInfinite(summed));
    }

    private double scaledScore(int q, int r, double queryNorm) {
        ScaledSums scaled = new ScaledSums(search.metric());
        forEachChunk(q, r, length -> scaled.measure(rows[r].floats, query, length));
        forEachChunk(q, r, length -> scaled.add(rows[r].floats, query, length));
        return scaled.unscale(score(scaled.sum(), scaled.rowSquares(), queryNorm));
    }

    private void forEachChunk(int q, int r, IntConsumer visit) {
        for (long start = 0; start < search.dimension(); start += Chunk.LENGTH) {
            int length = Chunk.lengthFor(search.dimension() - start);
            readRow(r, start, length);
            readQuery(q, start, length);
            visit.accept(length);
        }
    }

    private static double squares(double[] values, int length) {
        double sum = 0;
        for (int i = 0; i < length; i++) sum += values[i] * values[i];
        return sum;
    }

    /** The JIT keeps a sum's additions in order, so it takes four sums at once to keep a core busy. */
    private void addFourRows(int first, int length, double[] to) {
        boolean distance = search.metric() == Metric.L2;
        double[] a = rows[first].floats;
        double[] b = rows[first + 1].floats;
        double[] c = rows[first + 2].floats;
        double[] d = rows[first + 3].floats;
        double sumA = 0;
        double sumB = 0;
        double sumC = 0;
        double sumD = 0;
        for (int i = 0; i < length; i++) {
            sumA += term(distance, a[i], query[i]);
            sumB += term(distance, b[i], query[i]);
            sumC += term(distance, c[i], query[i]);
            sumD += term(distance, d[i], query[i]);
        }
        to[first] += sumA;
        to[first + 1] += sumB;
        to[first + 2] += sumC;
        to[first + 3] += sumD;
    }

    private static double term(boolean distance, double x, double y) {
        return distance ? (x - y) * (x - y) : x * y;
    }
}
