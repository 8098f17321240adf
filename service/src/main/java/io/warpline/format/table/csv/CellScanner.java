package io.warpline.format.table.csv;

import io.warpline.format.table.TableOptions.DecimalMark;
import io.warpline.format.table.TableOptions.Separator;
import io.warpline.format.value.Numeral;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads cells under one convention for decimal marks. It keeps what it found in the last cell, to spare an object. */
final class CellScanner {
    enum Kind {
        EMPTY,
        /** A word such as NA. */
        MISSING,
        BOOL,
        NUMBER,
        TEXT
    }

    /** What a number's points and commas show of the convention that it was written in. */
    enum Marks {
        NONE,
        /** It is a number under this convention alone, as {@code 1.5} and {@code 1,234.5} are. */
        CONCLUSIVE,
        /** Its decimal mark could also be one that groups thousands, as in {@code 1.234}. */
        LIKELY_FRACTION,
        /** Its one mark of thousands could also be a decimal mark, as in {@code 1,234}. */
        LIKELY_THOUSANDS
    }

    /** As in JSON. */
    private static final int MAX_NUMBER_LENGTH = 1100;

    private static final int MAX_WORD_LENGTH = 9;
    private static final int LONG_DIGITS = 18;
    private static final char MINUS_SIGN = '\u2212';

    /** Those of pandas, R, SQL and Excel, which has its own in each language. */
    private static final Set<String> MISSING =
            Set.of("nan", "-nan", "+nan", "na", "n/a", "<na>", "null", "none", "\\n", "#n/a", "#na", "#nv", "#n/d");

    private static final Set<String> TRUE = Set.of("true", "wahr", "vrai");
    private static final Set<String> FALSE = Set.of("false", "falsch", "faux");
    private static final Set<String> INFINITE = Set.of("inf", "+inf", "infinity", "+infinity");
    private static final Set<String> NEGATIVE_INFINITE = Set.of("-inf", "-infinity");

    private static final Numeral NAN = Numeral.nonFinite(Double.NaN);

    private final char decimal;
    private final char thousands;
    /** Whether a plain space may lie between thousands, as a non-breaking one always may. */
    private final boolean spacesGroup;

    private final char[] plain = new char[MAX_NUMBER_LENGTH];

    private int flags;
    private long bits;
    private Marks marks = Marks.NONE;

    /** @param separator null in a table of one column */
    CellScanner(DecimalMark mark, @Nullable Separator separator) {
        this.decimal = mark.symbol();
        this.thousands = mark.other().symbol();
        this.spacesGroup = separator != null && separator != Separator.COMMA && separator != Separator.SPACE;
    }

    /** The flags of the last cell's {@link Numeral}, unless that cell was text. */
    int flags() {
        return flags;
    }

    /** The bits of that numeral. */
    long bits() {
        return bits;
    }

    /** Makes the last cell's true or false a 1 or a 0. */
    void turnBoolIntoNumber() {
        keep(Numeral.of(bits));
    }

    private void keep(Numeral numeral) {
        flags = numeral.flags();
        bits = numeral.bits();
    }

    /** The marks of the last cell, if that was a number. */
    Marks marks() {
        return marks;
    }

    Kind scan(String cell) {
        return scan(cell.toCharArray(), 0, cell.length());
    }

    Kind scan(char[] text, int offset, int length) {
        int start = offset;
        int end = offset + length;
        while (start < end && isBlank(text[start])) {
            start++;
        }
        while (start < end && isBlank(text[end - 1])) {
            end--;
        }
        marks = Marks.NONE;
        if (start == end) {
            keep(NAN);
            return Kind.EMPTY;
        }
        return end - start <= MAX_NUMBER_LENGTH && number(text, start, end) ? Kind.NUMBER : word(text, start, end);
    }

    static boolean isBlank(char[] text, int offset, int length) {
        for (int at = offset; at < offset + length; at++) {
            if (!isBlank(text[at])) {
                return false;
            }
        }
        return true;
    }

    private static boolean isBlank(char c) {
        return c == ' ' || c == '\t' || c == '\u00A0';
    }

    private static boolean isSign(char c) {
        return c == '-' || c == '+' || c == MINUS_SIGN;
    }

    private static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private boolean number(char[] text, int start, int end) {
        boolean negative = text[start] == '-' || text[start] == MINUS_SIGN;
        int first = negative || text[start] == '+' ? start + 1 : start;
        int at = first;
        long digits = 0;
        for (; at < end && isDigit(text[at]); at++) {
            digits = 10 * digits + (text[at] - '0');
        }
        int whole = at - first;
        boolean couldBeGroup = whole >= 1 && whole <= 3 && text[first] != '0';
        boolean grouped = at < end && couldBeGroup && isGroupMark(text[at]);
        if (grouped) {
            at = passGroups(text, at, end);
            if (at < 0) {
                return false;
            }
        }
        int fraction = -1;
        if (at < end && text[at] == decimal) {
            int point = at++;
            for (; at < end && isDigit(text[at]); at++) {
                digits = 10 * digits + (text[at] - '0');
            }
            fraction = at - point - 1;
        }
        boolean exponent = at < end;
        if (whole + Math.max(fraction, 0) == 0 || (exponent && (grouped || !isExponent(text, at, end)))) {
            return false;
        }
        if (fraction >= 0) {
            marks = couldBeGroup && fraction == 3 && !grouped && !exponent ? Marks.LIKELY_FRACTION : Marks.CONCLUSIVE;
        }

        long signed = negative ? -digits : digits;
        boolean digitsOnly = !grouped && !exponent;
        if (digitsOnly && fraction < 0 && whole <= LONG_DIGITS && !(negative && digits == 0)) {
            keep(Numeral.of(signed));
        } else if (digitsOnly && fraction >= 0 && Numeral.isShortDecimal(signed, whole + fraction, fraction)) {
            keep(Numeral.ofShortDecimal(signed, fraction));
        } else {
            keep(parse(text, first, end, negative, fraction < 0 && !exponent));
        }
        return true;
    }

    private boolean isGroupMark(char c) {
        return c == thousands
                || c == '\u00A0'
                || c == '\u202F'
                || c == '\u2009'
                || c == '\''
                || c == '\u2019'
                || (spacesGroup && c == ' ');
    }

    /** Where the groups of digits end, or -1 if they are none. The last has three, and in India the others have two. */
    private int passGroups(char[] text, int start, int end) {
        char mark = text[start];
        int at = start;
        int length = 0;
        while (at < end && text[at] == mark) {
            int group = ++at;
            while (at < end && isDigit(text[at])) {
                at++;
            }
            length = at - group;
            if (length != 3 && !(length == 2 && mark == ',')) {
                return -1;
            }
        }
        if (mark == thousands) {
            marks = at - start == 4 ? Marks.LIKELY_THOUSANDS : Marks.CONCLUSIVE;
        }
        return length == 3 ? at : -1;
    }

    private static boolean isExponent(char[] text, int start, int end) {
        if (text[start] != 'e' && text[start] != 'E') {
            return false;
        }
        int first = start + 1 < end && isSign(text[start + 1]) ? start + 2 : start + 1;
        int at = first;
        while (at < end && isDigit(text[at])) {
            at++;
        }
        return at == end && at > first;
    }

    /** Hands a number that has been checked to the JSON's parser, in JSON's spelling. */
    private Numeral parse(char[] text, int first, int end, boolean negative, boolean integer) {
        int length = 0;
        if (negative) {
            plain[length++] = '-';
        }
        for (int at = first; at < end; at++) {
            char c = text[at];
            if (isDigit(c) || !isGroupMark(c)) {
                plain[length++] = c == decimal ? '.' : c == MINUS_SIGN ? '-' : c;
            }
        }
        return Numeral.parse(plain, 0, length, integer);
    }

    private Kind word(char[] text, int start, int end) {
        String word =
                end - start > MAX_WORD_LENGTH ? "" : new String(text, start, end - start).toLowerCase(Locale.ROOT);
        marks = Marks.NONE;
        if (MISSING.contains(word)) {
            keep(NAN);
            return Kind.MISSING;
        }
        if (TRUE.contains(word) || FALSE.contains(word)) {
            keep(TRUE.contains(word) ? Numeral.TRUE : Numeral.FALSE);
            return Kind.BOOL;
        }
        if (INFINITE.contains(word) || NEGATIVE_INFINITE.contains(word)) {
            keep(Numeral.nonFinite(INFINITE.contains(word) ? Double.POSITIVE_INFINITY : Double.NEGATIVE_INFINITY));
            return Kind.NUMBER;
        }
        return Kind.TEXT;
    }
}
