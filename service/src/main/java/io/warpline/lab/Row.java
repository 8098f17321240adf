package io.warpline.lab;

import io.warpline.backend.LoadedKernel;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;

/** One row of an experiment's result: a variant's measurements, as named columns. */
final class Row {
    static final String VARIANT = "variant";
    static final String MEDIAN_MS = "medianMs";
    static final String GB_PER_SECOND = "gbPerSecond";

    /** More would be noise. */
    private static final MathContext DIGITS = new MathContext(4);

    private final Map<String, Object> columns = new LinkedHashMap<>();

    /** @param nanos each timed run; none if the variant's result was wrong */
    Row(String variant, String device, String kernel, long... nanos) {
        with(VARIANT, variant).with("device", device).with("kernel", kernel).with("verified", nanos.length > 0);
        if (nanos.length > 0) {
            // A run can be shorter than the clock's tick, and times are divided by.
            double[] ms = Arrays.stream(nanos)
                    .sorted()
                    .mapToDouble(it -> (double) Math.max(it, 1) / 1e6)
                    .toArray();
            with(MEDIAN_MS, (ms[(ms.length - 1) / 2] + ms[ms.length / 2]) / 2);
            with("minMs", ms[0]).with("maxMs", ms[ms.length - 1]);
        }
    }

    /** Adds a column. A number that is not finite is left out. */
    Row with(String column, Object value) {
        if (!(value instanceof Double real)) {
            columns.put(column, value);
        } else if (Double.isFinite(real)) {
            columns.put(column, BigDecimal.valueOf(real).round(DIGITS).doubleValue());
        }
        return this;
    }

    /** Adds the rate at which a run gets through {@code amount}, if it was timed. */
    Row withRate(String column, double amount) {
        return verified() ? with(column, amount / (ms() / 1e3)) : this;
    }

    Row withBandwidth(long bytes) {
        return withRate(GB_PER_SECOND, (double) bytes / 1e9);
    }

    Row withResources(LoadedKernel kernel) {
        return with("registers", kernel.registers())
                .with("sharedBytes", kernel.sharedBytes())
                .with("spillBytes", kernel.spillBytes())
                .with("occupancy", kernel.occupancy());
    }

    String variant() {
        return text(VARIANT);
    }

    boolean verified() {
        return columns.containsKey(MEDIAN_MS);
    }

    double ms() {
        return number(MEDIAN_MS);
    }

    double number(String column) {
        return ((Number) Objects.requireNonNull(columns.get(column), column)).doubleValue();
    }

    String text(String column) {
        return Objects.requireNonNull(columns.get(column), column).toString();
    }

    Map<String, Object> columns() {
        return Collections.unmodifiableMap(columns);
    }
}
