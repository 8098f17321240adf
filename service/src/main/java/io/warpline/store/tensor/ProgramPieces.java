package io.warpline.store.tensor;

import io.warpline.problem.Problem;
import io.warpline.store.blob.Blob;
import io.warpline.store.blob.StagedBlob;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.time.Instant;
import java.util.Optional;

/**
 * Keeps the blob of each version of a program as a piece, under a name that no tensor can have. So it is counted,
 * pinned, swept and copied by the code that does so for tensors.
 */
public final class ProgramPieces {
    /**
     * The piece of a version.
     *
     * @param tick when it was added. Unlike the version's number, a restore of a backup never brings this round again.
     */
    public record Kept(TensorSource.Key key, long tick, Blob blob) {}

    private static final String SEPARATOR = "@";

    /** A condition on a row of {@code pieces} or {@code pins}: it is a program's. */
    static final String IS_PROGRAM = "name like '%" + SEPARATOR + "%'";

    /** A pin records a type, which nothing reads for a program. */
    private static final TensorType NO_TYPE = new TensorType(DType.UINT8, Shape.of(0));

    private ProgramPieces() {}

    public static TensorSource.Key key(String tenant, String program, long version) {
        return new TensorSource.Key(tenant, program + SEPARATOR + version);
    }

    /** What users know a piece's data as. */
    public static String owner(TensorSource.Key key) {
        String[] parts = key.name().split(SEPARATOR, 2);
        return "version %s of the program %s".formatted(parts[1], Problem.quote(parts[0]));
    }

    /** Whether a name is that of a program's piece, or of a constant in one. */
    public static boolean isProgram(String name) {
        return name.contains(SEPARATOR);
    }

    public static void add(Transaction tx, TensorSource.Key key, StagedBlob blob, Instant now) {
        long tick = TensorRecords.tick(tx, key.tenant(), now);
        TensorRecords.add(tx, key, new Piece(tick, 0, tick, 0, 0, 0, blob.makeLive(tx)));
    }

    /** Leaves a piece to the sweep, which takes it once no reader and no job needs it. */
    public static void retire(Transaction tx, TensorSource.Key key, Instant now) {
        long tick = TensorRecords.tick(tx, key.tenant(), now);
        TensorRecords.retire(tx, key, 0, tick, tick);
    }

    /** A piece that has not been swept, whether or not it is retired. */
    public static Optional<Kept> find(Transaction tx, TensorSource.Key key) {
        return tx.sql("select added, " + Blob.COLUMNS
                        + " from pieces join blobs on path = blob where pieces.tenant = ? and name = ?")
                .params(key.tenant(), key.name())
                .query((row, number) -> new Kept(key, row.getLong("added"), Blob.from(row)))
                .optional();
    }

    /** Keeps a piece for a job, until {@link TensorStore#unpin}. */
    public static void pin(Transaction tx, String job, Kept piece) {
        TensorRecords.pin(tx, job, new TensorRecords.Version(piece.key, NO_TYPE, piece.tick, piece.tick, piece.tick));
    }
}
