package io.warpline.backend.cpu.search;

import io.warpline.primitive.Search.Metric;

/**
 * Recomputes a search score whose plain sums overflowed or underflowed, with both vectors scaled by powers of two.
 * Every chunk must be {@linkplain #measure measured} before any is {@linkplain #add added}.
 */
final class ScaledSums {
    private final Metric metric;

    /** The largest magnitude in the row or, for a distance, in its difference from the query. */
    private double rowPeak;

    private double queryPeak;
    private double sum;
    private double rowSquares;

    ScaledSums(Metric metric) {
        this.metric = metric;
    }

    static double peak(double[] values, int length) {
        double peak = 0;
        for (int i = 0; i < length; i++) peak = Math.max(peak, Math.abs(values[i]));
        return peak;
    }

    /** The power of two that values of up to this magnitude are divided by. */
    static int exponent(double peak) {
        return peak > 0 && Double.isFinite(peak) ? Math.getExponent(peak) : 0;
    }

    void measure(double[] row, double[] query, int length) {
        for (int i = 0; i < length; i++) rowPeak = Math.max(rowPeak, Math.abs(element(row[i], query[i])));
        if (metric == Metric.DOT) {
            queryPeak = Math.max(queryPeak, peak(query, length));
        }
    }

    void add(double[] row, double[] query, int length) {
        double rowScale = Math.scalb(1.0, -exponentOf(rowPeak));
        double queryScale = Math.scalb(1.0, -exponentOf(queryPeak));
        for (int i = 0; i < length; i++) {
            double x = element(row[i], query[i]) * rowScale;
            sum += x * (metric == Metric.L2 ? x : query[i] * queryScale);
            rowSquares += x * x;
        }
    }

    double sum() {
        return sum;
    }

    double rowSquares() {
        return rowSquares;
    }

    /** The true score, from that of the scaled values. */
    double unscale(double score) {
        return metric == Metric.COSINE ? score : Math.scalb(score, exponentOf(rowPeak) + exponentOf(queryPeak));
    }

    private double element(double x, double y) {
        return metric == Metric.L2 ? x - y : x;
    }

    /** Nothing is scaled beside an infinity, which a small value that was scaled to 0 would turn into NaN. */
    private int exponentOf(double peak) {
        return Double.isFinite(Math.max(rowPeak, queryPeak)) ? exponent(peak) : 0;
    }
}
