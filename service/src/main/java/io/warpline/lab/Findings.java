package io.warpline.lab;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Helpers for writing an experiment's finding: they pick rows, and put their numbers into words. */
final class Findings {
    /** Times that are closer than this are called the same. */
    static final double NOISE = 1.03;

    private static final MathContext DIGITS = new MathContext(3);

    private Findings() {}

    static List<Row> where(List<Row> rows, Predicate<Row> test) {
        return rows.stream().filter(test).toList();
    }

    static List<Row> named(List<Row> rows, String variant) {
        return where(rows, row -> row.variant().equals(variant));
    }

    static Row fastest(List<Row> rows) {
        return Collections.min(rows, Comparator.comparingDouble(Row::ms));
    }

    static Row slowest(List<Row> rows) {
        return Collections.max(rows, Comparator.comparingDouble(Row::ms));
    }

    /** Fits "the one is ... the other". */
    static String against(Row one, Row other) {
        double speedUp = other.ms() / one.ms();
        if (speedUp > NOISE) {
            return figure(speedUp) + " times as fast as";
        }
        return speedUp < 1 / NOISE ? figure(1 / speedUp) + " times as slow as" : "as fast as";
    }

    static String bandwidth(Row row) {
        return figure(row.number(Row.GB_PER_SECOND)) + " GB/s";
    }

    static String occupancy(Row row) {
        return Math.round(100 * row.number("occupancy")) + "% occupancy";
    }

    static String figure(double value) {
        return BigDecimal.valueOf(value).round(DIGITS).stripTrailingZeros().toPlainString();
    }
}
