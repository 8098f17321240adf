package io.warpline.problem;

import java.util.Collections;
import java.util.Locale;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * An error that is reported to the client, whose message says what to change. The code that throws it rarely knows
 * which step and field are at fault, so callers add them as it propagates, and the innermost one wins.
 */
public final class Problem extends RuntimeException {
    private static final int QUOTED_LENGTH = 64;

    private final Code code;
    private final @Nullable String step;
    private final @Nullable String field;
    private final SortedMap<String, String> texts;

    public Problem(Code code, String detail) {
        this(code, detail, null, null);
    }

    public Problem(Code code, String detail, @Nullable String step, @Nullable String field) {
        this(code, detail, step, field, Collections.emptySortedMap());
    }

    private Problem(
            Code code, String detail, @Nullable String step, @Nullable String field, SortedMap<String, String> texts) {
        super(detail, null, true, false);
        this.texts = texts;
        this.code = code;
        this.step = step;
        this.field = field;
    }

    /** The problem with a field that is missing, unknown, repeated or out of range. */
    public static Problem invalid(String field, String detail) {
        return new Problem(Code.INVALID_ARGUMENT, detail, null, field);
    }

    /** Runs {@code work}, blaming {@code field} for any problem that names none. */
    public static <T> T blaming(String field, Supplier<T> work) {
        try {
            return work.get();
        } catch (Problem problem) {
            throw problem.inField(field);
        }
    }

    /** A user's text for a message: in quotes, cut short, and on one line. */
    public static String quote(String text) {
        String shown = text.length() > QUOTED_LENGTH ? text.substring(0, QUOTED_LENGTH) + "..." : text;
        return '"' + printable(shown) + '"';
    }

    /** Replaces control characters and broken surrogates with a question mark. */
    public static String printable(String text) {
        return text.replaceAll("[\\p{Cc}\\p{Cs}]", "?");
    }

    /** A size for a message: exact, and readable when it is large. */
    public static String bytes(long count) {
        if (count < 1 << 20) {
            return count + " bytes";
        }
        return count < 1 << 30
                ? String.format(Locale.ROOT, "%d bytes (%.1f MiB)", count, count / 0x1p20)
                : String.format(Locale.ROOT, "%d bytes (%.1f GiB)", count, count / 0x1p30);
    }

    public Code code() {
        return code;
    }

    public String detail() {
        return String.valueOf(getMessage());
    }

    public @Nullable String step() {
        return step;
    }

    public @Nullable String field() {
        return field;
    }

    /** Long texts that the problem's document has beside its message, such as a compiler's {@code log}. They are never logged. */
    public SortedMap<String, String> texts() {
        return texts;
    }

    public Problem withText(String name, String text) {
        SortedMap<String, String> more = new TreeMap<>(texts);
        more.put(name, text);
        return new Problem(code, detail(), step, field, Collections.unmodifiableSortedMap(more));
    }

    public Problem inField(String name) {
        return field == null ? new Problem(code, detail(), step, name, texts) : this;
    }

    /** The same fault with other advice, which is what follows a message's last semicolon. */
    public Problem withAdvice(String advice) {
        return new Problem(code, detail().replaceFirst("(; [^;]*|\\.)$", "") + "; " + advice + ".", step, field, texts);
    }

    /** Names the step, and opens the message with its op. */
    public Problem inStep(String id, String op) {
        return step == null ? new Problem(code, op + ": " + detail(), id, field, texts) : this;
    }
}
