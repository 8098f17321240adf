package io.warpline.store.program;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.ProgramPieces;
import java.util.List;

/** The versions of programs that one job calls, directly or not. Their constants stay readable until it is closed. */
public final class ProgramSnapshot implements AutoCloseable {
    /** The snapshot of a job that calls no program. */
    static final ProgramSnapshot EMPTY = new ProgramSnapshot(List.of(), () -> {});

    private final List<ProgramPieces.Kept> pieces;
    private final Runnable release;

    ProgramSnapshot(List<ProgramPieces.Kept> pieces, Runnable release) {
        this.pieces = pieces;
        this.release = release;
    }

    static Problem deletedMeanwhile(ProgramPieces.Kept piece) {
        return new Problem(
                Code.STORAGE_UNAVAILABLE,
                ProgramPieces.owner(piece.key())
                        + " was deleted while this call waited, and is no longer kept; retry.");
    }

    public int size() {
        return pieces.size();
    }

    /** Keeps these versions for a job, across restarts. The sweep may have taken one before the snapshot began. */
    public void pin(Transaction tx, String job) {
        for (ProgramPieces.Kept piece : pieces) {
            tx.lockTenant(piece.key().tenant());
            if (ProgramPieces.find(tx, piece.key()).isEmpty()) {
                throw deletedMeanwhile(piece);
            }
            ProgramPieces.pin(tx, job, piece);
        }
    }

    @Override
    public void close() {
        release.run();
    }
}
