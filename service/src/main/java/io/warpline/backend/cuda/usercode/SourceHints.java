package io.warpline.backend.cuda.usercode;

import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a glance at a source's text can add to a message. It knows no macros, so no signature ever comes from here. */
final class SourceHints {
    private static final int MAX_LISTED = 8;

    private static final Pattern COMMENT_OR_STRING =
            Pattern.compile("//[^\\n]*+|/\\*(?s:.*?)(?:\\*/|\\z)|'\\\\?.'|\"(?:[^\"\\\\\\n]++|\\\\.)*+\"");
    private static final Pattern HOST_CODE = Pattern.compile(
            "\\bmain(?=\\s*+\\()|<<<|\\bcuda(?!GridDep|Trigger)[A-Z]\\w{1,40}(?=\\s*+\\()"
                    + "|\\bstd::(?:cout|cerr|vector|string)\\b"
                    + "|<(?:[iof]{1,2}stream|sstream|iomanip|vector|string|chrono|random|algorithm|memory|ctime|(?:sys/)?time\\.h)>");
    private static final Pattern TEMPLATE = Pattern.compile(
            "\\btemplate\\s*+<(?!\\s*+>)[^;{}]{0,1000}?\\b__global__\\b[^;{}]{0,300}?\\b(?!__)(\\w++)\\s*+\\(");

    /** The source with its comments and strings blanked, and its lines where they were. */
    private final String code;

    SourceHints(String source) {
        this.code = COMMENT_OR_STRING
                .matcher(source)
                .replaceAll(found -> found.group().replaceAll("[^\\n]", " "));
    }

    /** The first few signs of host code, such as {@code main (line 12)}. */
    List<String> hostCode() {
        SortedMap<Integer, String> signs = new TreeMap<>();
        Matcher sign = HOST_CODE.matcher(code);
        while (signs.size() < MAX_LISTED && sign.find()) {
            if (!signs.containsValue(sign.group())) {
                signs.put(sign.start(), sign.group());
            }
        }
        List<String> described = new ArrayList<>();
        signs.forEach((start, text) -> described.add(
                (text.equals("<<<") ? "a launch with <<<...>>>" : text) + " (line " + lineAt(start) + ")"));
        return described;
    }

    private long lineAt(int offset) {
        return 1 + code.chars().limit(offset).filter(next -> next == '\n').count();
    }

    /** The names of the kernels that are templates. The compiler emits nothing for one that has no instance. */
    Set<String> templates() {
        Set<String> names = new LinkedHashSet<>();
        Matcher template = TEMPLATE.matcher(code);
        while (template.find()) {
            names.add(template.group(1));
        }
        return names;
    }
}
