package io.warpline.format.value;

import io.warpline.format.io.BodyBudget;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Operand;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** A JSON array that starts at {@code start} on the tape. The caller reads it either as a tensor or as items. */
public record JsonArrayValue(Tape tape, long start) implements Value {
    private static final int ITEM_BYTES = 64;

    @Override
    public String description() {
        return "a list";
    }

    @Override
    public List<Value> items() {
        return items(Tape.Cursor::item, Integer.MAX_VALUE);
    }

    /** As {@link #items()}, but "NaN" and "Infinity" stay strings. */
    public List<Value> itemsAsWritten() {
        return items(Tape.Cursor::itemAsWritten, Integer.MAX_VALUE);
    }

    public Optional<Value> first() {
        return items(Tape.Cursor::item, 1).stream().findFirst();
    }

    private List<Value> items(Function<Tape.Cursor, Value> number, int most) {
        List<Value> items = new ArrayList<>();
        Tape.Cursor cursor = tape.readFrom(start);
        cursor.next();
        while (items.size() < most) {
            long position = cursor.position();
            switch (cursor.next()) {
                case CLOSE -> {
                    return items;
                }
                case OPEN -> {
                    items.add(new JsonArrayValue(tape, position));
                    cursor.skipList();
                }
                case NUMBER -> items.add(number.apply(cursor));
                case NULL -> items.add(NullValue.INSTANCE);
                case OTHER -> items.add(cursor.other());
            }
            requireItemCount(items.size());
            tape.budget().allocator().useHeap(ITEM_BYTES);
        }
        return items;
    }

    static void requireItemCount(long count) {
        if (count > BodyBudget.MAX_ENTRIES) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the list has more items than the limit of %d; give fewer.".formatted(BodyBudget.MAX_ENTRIES));
        }
    }

    @Override
    public Value unboxed() {
        Tape.Cursor cursor = tape.readFrom(start);
        cursor.next();
        Value first = switch (cursor.next()) {
            case NUMBER -> cursor.item();
            case OTHER -> cursor.other();
            case OPEN, CLOSE, NULL -> null;
        };
        return first != null && !first.hasFields() && cursor.next() == Tape.Token.CLOSE ? first : this;
    }

    @Override
    public boolean isText() {
        return unboxed() instanceof StringValue;
    }

    @Override
    public String text() {
        if (unboxed() instanceof StringValue string) {
            return string.text();
        }
        throw isNot("a string");
    }

    @Override
    public Operand operand() {
        return unboxed() instanceof StringValue name ? name.operand() : new ListScanner(this, false).run();
    }
}
