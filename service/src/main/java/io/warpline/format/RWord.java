package io.warpline.format;

import org.jspecify.annotations.Nullable;

/**
 * A string that R's jsonlite writes in place of a number. Each is also a valid name, so it stands for its number only
 * among the elements of a tensor.
 */
enum RWord {
    INF("Inf", Double.POSITIVE_INFINITY),
    NA("NA", Double.NaN);

    private final String text;
    private final double value;

    RWord(String text, double value) {
        this.text = text;
        this.value = value;
    }

    static @Nullable RWord spelled(String text) {
        return text.equals(INF.text) ? INF : text.equals(NA.text) ? NA : null;
    }

    Numeral asNumeral() {
        return Numeral.nonFinite(value);
    }

    StringValue asString() {
        return new StringValue(text);
    }
}
