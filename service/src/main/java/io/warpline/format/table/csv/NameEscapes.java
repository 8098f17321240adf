package io.warpline.format.table.csv;

import java.util.regex.Pattern;

/** Keeps a column's name as text in a CSV's header, with an apostrophe before whatever would be taken for something else. */
final class NameEscapes {
    /** A spreadsheet that expects another separator begins a cell at these places within a name too. */
    private static final String CELL_START = "(?<![^;\\t\\r\\n])";

    private static final String FORMULA = "[' \"]*+[=+\\-@＝＋－＠]";

    /** Names that a reader would take for an index, or for a number that is in quotes because of its comma. */
    private static final String NO_NAME = "'*+(?:\\s*+|Unnamed: 0.*|[\\d.]*+,[\\d.,]*+|(?=.*,)" + Row.AMOUNT + ")\\z";

    private static final Pattern TO_ESCAPE = Pattern.compile(CELL_START + "(?=" + FORMULA + ")|^(?=" + NO_NAME + ")");
    private static final Pattern ESCAPE = Pattern.compile(CELL_START + "'(?=" + FORMULA + ")|^'(?=" + NO_NAME + ")");

    private NameEscapes() {}

    static String escaped(String name) {
        return TO_ESCAPE.matcher(name).replaceAll("'");
    }

    static String unescaped(String cell) {
        return ESCAPE.matcher(cell).replaceAll("");
    }
}
