package io.warpline.web.tensors;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The rows that {@code rows=start:stop} means, as Python slices a list. */
record RowRange(long start, long stop) {
    private static final Pattern SLICE = Pattern.compile("(-?\\d{1,18})?:(-?\\d{1,18})?");

    static RowRange of(String text, long count) {
        Matcher slice = SLICE.matcher(text);
        if (!slice.matches()) {
            throw new Problem(
                            Code.MALFORMED_PARAMETER,
                            "rows is " + Problem.quote(text) + "; write start:stop, as in 0:10, 5: or -1:.")
                    .inField("rows");
        }
        long start = bound(slice.group(1), 0, count);
        return new RowRange(start, Math.max(start, bound(slice.group(2), count, count)));
    }

    private static long bound(@Nullable String digits, long absent, long count) {
        long row = digits == null ? absent : Long.parseLong(digits);
        return Math.clamp(row < 0 ? row + count : row, 0, count);
    }
}
