package io.warpline.format;

import io.warpline.problem.Problem;
import io.warpline.tensor.Operand;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of a query parameter or a multipart part: a word, a number, or several with commas between them. */
record TextValue(String text, Tape tape) implements Found {
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(?:\\d{1,999}(?:\\.\\d{0,999})?|\\.\\d{1,999})(?:[eE][+-]?\\d{1,9})?");

    @Override
    public String description() {
        return "the text " + Problem.quote(text);
    }

    @Override
    public List<Value> items() {
        if (text.isEmpty()) {
            return List.of();
        }
        return Arrays.stream(text.split(",", -1))
                .<Value>map(item -> new TextValue(item.strip(), tape))
                .toList();
    }

    @Override
    public boolean isText() {
        return true;
    }

    @Override
    public Operand operand() {
        if (text.indexOf(',') < 0) {
            Numeral numeral = numeral(text);
            return numeral == null ? new StringValue(text).operand() : new NumberValue(numeral);
        }
        long start = tape.size();
        tape.open();
        for (Value item : items()) {
            Numeral numeral = numeral(item.text());
            if (numeral == null) {
                throw isNot("one name, or numbers with commas between them");
            }
            tape.add(numeral);
        }
        tape.close();
        return new ListValue(tape, start).operand();
    }

    /** Python's HTTP clients write a flag as {@code True}. */
    private static @Nullable Numeral numeral(String word) {
        if (NUMBER.matcher(word).matches()) {
            boolean digits = word.chars().allMatch(c -> c != '.' && c <= '9');
            return Numeral.parse(word.toCharArray(), 0, word.length(), digits);
        }
        return switch (word) {
            case "true", "True" -> Numeral.TRUE;
            case "false", "False" -> Numeral.FALSE;
            default -> new StringValue(word).nonFinite();
        };
    }
}
