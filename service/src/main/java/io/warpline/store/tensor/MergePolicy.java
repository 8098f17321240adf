package io.warpline.store.tensor;

import java.util.List;

/**
 * Chooses which of a tensor's pieces to merge. A piece is merged only with later ones that together are at least its
 * size, so both the rewrites of a byte and the number of small pieces stay logarithmic.
 */
final class MergePolicy {
    /** A piece of this size is cheap enough to read as it is. */
    private static final long LARGE_BYTES = 64 << 20;

    private static final int MIN_PIECES = 16;

    /** The newest are not merged, so that a device's copy that is a few writes behind uploads only those writes. */
    private static final int NEWEST_PIECES = 4;

    private static final long TOLERATED_WASTE_BYTES = 1 << 20;

    private MergePolicy() {}

    /** Returns consecutive pieces to merge, or an empty list. */
    static List<Piece> choose(List<Piece> pieces, long tensorBytes) {
        int end = pieces.size() - NEWEST_PIECES;
        if (end < 2) {
            return List.of();
        }
        List<Piece> settled = pieces.subList(0, end);
        if (bytes(settled) > 2 * tensorBytes + TOLERATED_WASTE_BYTES) {
            return settled;
        }
        int start = 0;
        for (int stop = 0; stop <= end; stop++) {
            if (stop == end || isLarge(pieces.get(stop))) {
                List<Piece> run = amongSmall(pieces.subList(start, stop));
                if (!run.isEmpty()) {
                    return run;
                }
                start = stop + 1;
            }
        }
        return List.of();
    }

    private static boolean isLarge(Piece piece) {
        return piece.blob().bytes() >= LARGE_BYTES || piece.updatedRows() > RowUpdate.MAX_ROWS / 2;
    }

    private static List<Piece> amongSmall(List<Piece> small) {
        long later = bytes(small);
        for (int first = 0; first + MIN_PIECES <= small.size(); first++) {
            later -= small.get(first).blob().bytes();
            if (small.get(first).blob().bytes() <= later) {
                return bounded(small.subList(first, small.size()));
            }
        }
        return List.of();
    }

    /** Shortens a run to what can be merged in little memory. Any two small pieces can be. */
    private static List<Piece> bounded(List<Piece> run) {
        long bytes = 0;
        long updatedRows = 0;
        for (int count = 0; count < run.size(); count++) {
            bytes += run.get(count).blob().bytes();
            updatedRows += run.get(count).updatedRows();
            if (bytes > 2 * LARGE_BYTES || updatedRows > RowUpdate.MAX_ROWS) {
                return run.subList(0, count);
            }
        }
        return run;
    }

    private static long bytes(List<Piece> pieces) {
        return pieces.stream().mapToLong(piece -> piece.blob().bytes()).sum();
    }
}
