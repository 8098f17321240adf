package io.warpline.store.tensor;

import java.util.Locale;

/**
 * Narrows a listing to the names that begin with {@code prefix}, and that hold {@code part} in any case.
 *
 * <p>Both are plain text, in which no character is a wildcard.
 */
public record NameFilter(String prefix, String part) {
    public static final NameFilter ALL = new NameFilter("", "");

    /** A text that sorts after every name with the prefix. Names are ASCII, and hold nothing as late as a tilde. */
    public String upperBound() {
        return prefix + "~";
    }

    boolean matches(String name) {
        return name.startsWith(prefix) && name.toLowerCase(Locale.ROOT).contains(part.toLowerCase(Locale.ROOT));
    }

    /** The pattern for SQL's {@code like}, with {@code !} as its escape, that lower-case names must match. */
    public String likePattern() {
        return "%" + part.toLowerCase(Locale.ROOT).replaceAll("[!%_]", "!$0") + "%";
    }
}
