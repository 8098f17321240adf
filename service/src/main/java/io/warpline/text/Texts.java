package io.warpline.text;

import io.warpline.format.value.JsonArrayValue;
import io.warpline.format.value.LongString;
import io.warpline.format.value.StringValue;
import io.warpline.format.value.TextValue;
import io.warpline.format.value.Value;
import io.warpline.format.value.ValueList;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.util.ArrayList;
import java.util.List;

/** Reads the argument {@code text}: a string, or a list of them. Its messages never quote one. */
final class Texts {
    /** As on OpenAI's route. */
    private static final int MAX_TEXTS = 2048;

    /** The most characters of one call, which bounds the time that it keeps a tokenizer. */
    private static final long MAX_CHARACTERS = 8 << 20;

    /** A character is on the heap as UTF-16, and for a moment as UTF-8. */
    private static final int CHARACTER_BYTES = 5;

    private Texts() {}

    static List<String> read(Value value, HostAllocator memory) {
        // The commas of a part of plain text are punctuation, so only JSON makes a list.
        List<Value> items = switch (value) {
            case JsonArrayValue list -> list.itemsAsWritten();
            case ValueList list -> list.items();
            default -> List.of(value);
        };
        if (items.isEmpty()) {
            throw new Problem(Code.INVALID_ARGUMENT, "the list of texts is empty; give at least one.");
        }
        if (items.size() > MAX_TEXTS) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the call has %d texts, and the limit is %d; send fewer at once."
                            .formatted(items.size(), MAX_TEXTS));
        }
        List<String> texts = new ArrayList<>();
        long characters = 0;
        for (Value item : items) {
            String text = text(item, texts.size());
            characters += text.length();
            if (characters > MAX_CHARACTERS) {
                throw new Problem(
                        Code.TOO_LARGE,
                        "the texts have more characters than the limit of %d; send fewer at once."
                                .formatted(MAX_CHARACTERS));
            }
            if (text.codePoints().anyMatch(point -> Character.getType(point) == Character.SURROGATE)) {
                throw new Problem(
                        Code.INVALID_ARGUMENT,
                        "the text at index %d has half of a surrogate pair; send valid Unicode."
                                .formatted(texts.size()));
            }
            memory.useHeap((long) CHARACTER_BYTES * text.length());
            texts.add(text);
        }
        return texts;
    }

    private static void requireLength(long characters, int place) {
        if (characters > LongString.MAX_VERBATIM) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the text at index %d has %d characters, and the limit is %d; shorten it."
                            .formatted(place, characters, LongString.MAX_VERBATIM));
        }
    }

    private static String text(Value item, int place) {
        return switch (item) {
            case StringValue _, TextValue _ -> {
                requireLength(item.text().length(), place);
                yield item.text();
            }
            case LongString string -> {
                requireLength(string.characters(), place);
                yield string.verbatim().orElseThrow();
            }
            default ->
                throw new Problem(
                        Code.INVALID_ARGUMENT,
                        "the item at index %d is not a string; give a string, or a list of strings.".formatted(place));
        };
    }
}
