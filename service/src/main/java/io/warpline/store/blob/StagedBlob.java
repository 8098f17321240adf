package io.warpline.store.blob;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.db.Transaction;

/** A blob that is fully written, but still pending. Closing it hands it to the sweep, unless it went live. */
public final class StagedBlob implements AutoCloseable {
    private final Blob blob;
    private final Sweeper sweeper;
    private boolean settled;

    StagedBlob(Blob blob, Sweeper sweeper) {
        this.blob = blob;
        this.sweeper = sweeper;
    }

    /** Makes the blob live. Call it in the transaction that writes the record that refers to the blob. */
    public Blob makeLive(Transaction tx) {
        int changed = tx.sql("update blobs set state = 'live', checksums = ? where path = ? and state = 'pending'")
                .params(blob.checksums().array(), blob.path())
                .update();
        if (changed != 1) {
            throw new Problem(
                    Code.STORAGE_UNAVAILABLE, "the write took so long that it was taken for abandoned; retry.");
        }
        tx.afterCommit(() -> settled = true);
        return blob;
    }

    /** A commit that reported failure may have reached the disk, so the records decide whether the file goes. */
    @Override
    public void close() {
        if (!settled) {
            settled = true;
            sweeper.abandon(blob.path());
        }
    }
}
