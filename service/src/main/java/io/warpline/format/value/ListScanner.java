package io.warpline.format.value;

import io.warpline.format.io.Limits;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.Shape;
import java.util.Arrays;

/** Scans nested lists once to find their shape and kind of numbers, or the place where they fail to be a tensor. */
final class ListScanner {
    private static final int UNKNOWN = -1;

    private final JsonArrayValue list;
    private final Limits limits;
    private final boolean nullIsNaN;
    private final long[] extents;
    /** For each open list, how many of its items have ended. */
    private final long[] index;

    private final BareList.Traits traits = new BareList.Traits();
    private int depth;
    private int rank = UNKNOWN;

    ListScanner(JsonArrayValue list, boolean nullIsNaN) {
        this.nullIsNaN = nullIsNaN;
        this.list = list;
        this.limits = list.tape().budget().limits();
        this.extents = new long[limits.rank()];
        this.index = new long[limits.rank()];
        Arrays.fill(extents, UNKNOWN);
    }

    BareList run() {
        Tape.Cursor cursor = list.tape().readFrom(list.start());
        do {
            switch (cursor.next()) {
                case OPEN -> open();
                case CLOSE -> close();
                case NUMBER -> count(cursor.numeral());
                case NULL -> {
                    if (!nullIsNaN) {
                        throw notANumber(
                                "null, which some JSON writers put for both NaN and infinity; write \"NaN\" or \"Infinity\", or send binary data");
                    }
                    count(Numeral.nonFinite(Double.NaN));
                }
                case OTHER -> throw notANumber(cursor.other().description() + "; give a number");
            }
        } while (depth > 0);
        Shape shape = Shape.of(Arrays.copyOf(extents, rank));
        return new BareList(list.tape(), list.start(), shape, traits, null);
    }

    private void open() {
        if (depth == rank) {
            throw ragged("is a list where the first is a number");
        }
        limits.requireRank(depth + 1);
        index[depth++] = 0;
    }

    private void close() {
        rank = rank == UNKNOWN ? depth : rank;
        long length = index[--depth];
        if (extents[depth] != UNKNOWN && extents[depth] != length) {
            throw ragged("has length %d where the first has length %d".formatted(length, extents[depth]));
        }
        extents[depth] = length;
        if (depth > 0) {
            index[depth - 1]++;
        }
    }

    private void count(Numeral numeral) {
        rank = rank == UNKNOWN ? depth : rank;
        if (depth != rank) {
            throw ragged("is a number where the first is a list");
        }
        traits.add(numeral);
        index[depth - 1]++;
    }

    private Problem ragged(String fault) {
        return new Problem(
                Code.SHAPE_MISMATCH, "the lists are ragged: " + item() + " " + fault + "; give every row one shape.");
    }

    private Problem notANumber(String fault) {
        return new Problem(Code.INVALID_ARGUMENT, item() + " is " + fault + ".");
    }

    private String item() {
        return "item " + Arrays.toString(Arrays.copyOf(index, depth));
    }
}
