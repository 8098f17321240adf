package io.warpline.format.value;

import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.Spool;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The lists of one request's JSON, parsed, as tokens in a {@link Spool}. A list of any length thus takes no heap, and at
 * most 2.25 times the bytes of its text. The strings and objects in a list are kept aside, and named by their number.
 */
public final class Tape {
    enum Token {
        OPEN,
        CLOSE,
        NUMBER,
        NULL,
        /** A string or an object. */
        OTHER
    }

    // A tag that is not negative is a numeral's flags, and its bits follow.
    private static final byte OPEN = -1;
    private static final byte CLOSE = -2;
    private static final byte NULL = -3;
    private static final byte OTHER = -4;
    private static final byte SMALL = -5;
    private static final byte R_INF = -6;
    private static final byte R_NA = -7;

    /** A value, and the end of the lists inside it, which lie in the middle of the list that holds it. */
    private record OutOfLine(Value value, long end) {}

    private static final OutOfLine UNFINISHED = new OutOfLine(NullValue.INSTANCE, 0);

    private final BodyBudget budget;
    private final Spool spool;
    private final List<OutOfLine> outOfLine = new ArrayList<>();

    public Tape(BodyBudget budget) {
        this.budget = budget;
        this.spool = new Spool(budget.allocator());
    }

    BodyBudget budget() {
        return budget;
    }

    public long size() {
        return spool.size();
    }

    public void open() {
        spool.write(OPEN);
    }

    public void close() {
        spool.write(CLOSE);
    }

    public void addNull() {
        spool.write(NULL);
    }

    public void add(Numeral numeral) {
        if (numeral.flags() == Numeral.PLAIN && numeral.bits() == (byte) numeral.bits()) {
            spool.write(SMALL);
            spool.write((int) numeral.bits());
        } else {
            spool.write(numeral.flags());
            spool.writeLong(numeral.bits());
        }
    }

    public void add(JsonliteNumber word) {
        spool.write(word == JsonliteNumber.INF ? R_INF : R_NA);
    }

    /** Takes the place of a string or an object that is about to be read, and gives its number. */
    public int beginOther() {
        spool.write(OTHER);
        spool.writeLong(outOfLine.size());
        outOfLine.add(UNFINISHED);
        return outOfLine.size() - 1;
    }

    public void endOther(int number, Value value) {
        outOfLine.set(number, new OutOfLine(value, size()));
    }

    Cursor readFrom(long position) {
        return new Cursor(spool.readFrom(position));
    }

    public final class Cursor {
        private final Spool.Reader reader;
        private int flags;
        private long bits;
        private @Nullable JsonliteNumber word;

        private Cursor(Spool.Reader reader) {
            this.reader = reader;
        }

        long position() {
            return reader.position();
        }

        Token next() {
            byte tag = reader.read();
            word = tag == R_INF ? JsonliteNumber.INF : tag == R_NA ? JsonliteNumber.NA : null;
            if (word != null) {
                return Token.NUMBER;
            }
            if (tag >= 0 || tag == SMALL) {
                flags = tag == SMALL ? Numeral.PLAIN : tag;
                bits = tag == SMALL ? reader.read() : reader.readLong();
                return Token.NUMBER;
            }
            return switch (tag) {
                case OPEN -> Token.OPEN;
                case CLOSE -> Token.CLOSE;
                case NULL -> Token.NULL;
                default -> {
                    bits = reader.readLong();
                    reader.seek(outOfLine.get((int) bits).end());
                    yield Token.OTHER;
                }
            };
        }

        /** Passes brackets, in a list that is known to hold another number. A null that was allowed there is NaN. */
        public Numeral nextNumeral() {
            Token token;
            do {
                token = next();
            } while (token != Token.NUMBER && token != Token.NULL);
            return token == Token.NULL ? Numeral.nonFinite(Double.NaN) : numeral();
        }

        /** Passes the rest of the list that was just opened. */
        void skipList() {
            for (int depth = 1; depth > 0; ) {
                Token token = next();
                depth += token == Token.OPEN ? 1 : token == Token.CLOSE ? -1 : 0;
            }
        }

        /** What the last {@link Token#NUMBER} stands for. */
        Numeral numeral() {
            return word == null ? new Numeral(flags, bits) : word.asNumeral();
        }

        /** The last {@link Token#NUMBER} as an item of a list that is no tensor, where an {@link JsonliteNumber} is a string. */
        Value item() {
            return word == null ? new NumberValue(numeral()) : word.asString();
        }

        /** What the last {@link Token#OTHER} stands for. */
        Value other() {
            return outOfLine.get((int) bits).value();
        }
    }
}
