package io.warpline.format.value;

import org.jspecify.annotations.Nullable;

/**
 * A string that R's jsonlite writes in place of a number. Each is also a valid name, so it stands for its number only
 * among the elements of a tensor.
 */
public enum JsonliteNumber {
    INF("Inf", Double.POSITIVE_INFINITY),
    NA("NA", Double.NaN);

    private final String text;
    private final double value;

    JsonliteNumber(String text, double value) {
        this.text = text;
        this.value = value;
    }

    public static @Nullable JsonliteNumber spelled(String text) {
        return text.equals(INF.text) ? INF : text.equals(NA.text) ? NA : null;
    }

    Numeral asNumeral() {
        return Numeral.nonFinite(value);
    }

    StringValue asString() {
        return new StringValue(text);
    }
}
