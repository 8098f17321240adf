package io.warpline.format.value;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Operand;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of a query parameter or a multipart part: a word, a number, or several with commas between them. */
public record TextValue(String text, Tape tape) implements Value {
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(?:\\d{1,999}(?:\\.\\d{0,999})?|\\.\\d{1,999})(?:[eE][+-]?\\d{1,9})?");

    /** Such as 1,024. Nobody who meant a list would start an item with a 0. */
    private static final Pattern THOUSANDS = Pattern.compile("(?=.*,0)[+-]?[1-9]\\d{0,2}(?:,\\d{3}){1,6}");

    @Override
    public String description() {
        return "the text " + Problem.quote(text);
    }

    @Override
    public List<Value> items() {
        if (text.isEmpty()) {
            return List.of();
        }
        if (THOUSANDS.matcher(text).matches()) {
            throw isNot("a number with no thousands separator, or a list in brackets");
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
        if (text.isEmpty()) {
            throw new Problem(Code.INVALID_ARGUMENT, "the part or parameter is empty; give numbers, a file or a name.");
        }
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
        return new ListScanner(new JsonArrayValue(tape, start), false).run().writtenAs(text);
    }

    /** Python's HTTP clients write a flag as {@code True}. */
    static @Nullable Numeral numeral(String word) {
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
