package io.warpline.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.regex.Pattern;

/** The rule for the names of inputs, steps and stored tensors. */
public final class Names {
    private static final Pattern NAME = Pattern.compile("(?!(?:NaN|Infinity)$)[A-Za-z0-9_][A-Za-z0-9_.-]{0,127}");

    private Names() {}

    public static boolean isName(String text) {
        return NAME.matcher(text).matches();
    }

    public static String require(String name) {
        if (!isName(name)) {
            throw new Problem(
                    Code.INVALID_ARGUMENT,
                    Problem.quote(name) + " is not a name; use up to 128 letters, digits, '_', '.' and '-', with no"
                            + " '.' or '-' first, other than NaN and Infinity.");
        }
        return name;
    }
}
