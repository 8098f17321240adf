package io.warpline.store.tensor;

import io.warpline.store.db.Transaction;
import io.warpline.tensor.TensorSource;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Records the versions that a merged piece passed through. A lower version number alone does not prove an ancestor,
 * since a restore or a failover may have undone the write that made it.
 */
final class Lineage {
    /** A device's copy that is further behind than this is uploaded whole. */
    private static final int MAX_VERSIONS = 4096;

    private Lineage() {}

    /** The latest versions of the current pieces between two versions, in the form that {@link #record} takes. */
    static byte[] collect(Transaction tx, TensorSource.Key key, long fromVersion, long toVersion) {
        long[] versions = tx
                .sql("""
                        select merged_versions, to_version from pieces
                        where tenant = ? and name = ? and retired is null and to_version > ? and to_version <= ?
                        order by to_version""")
                .params(key.tenant(), key.name(), fromVersion, toVersion)
                .query((row, number) -> LongStream.concat(
                        decode(row.getBytes("merged_versions")), LongStream.of(row.getLong("to_version"))))
                .list()
                .stream()
                .flatMapToLong(ofPiece -> ofPiece)
                .toArray();
        int kept = Math.min(versions.length, MAX_VERSIONS);
        ByteBuffer encoded = ByteBuffer.allocate(kept * Long.BYTES);
        encoded.asLongBuffer().put(versions, versions.length - kept, kept);
        return encoded.array();
    }

    static void record(Transaction tx, TensorSource.Key key, Piece merged, byte[] versions) {
        tx.sql("update pieces set merged_versions = ? where tenant = ? and name = ? and added = ?")
                .params(versions, key.tenant(), key.name(), merged.added())
                .update();
    }

    /** Whether a piece is known to begin at {@code version}, or to pass through it. */
    static boolean includes(Transaction tx, TensorSource.Key key, Piece piece, long version) {
        return piece.fromVersion() == version
                || tx.sql("select merged_versions from pieces where tenant = ? and name = ? and added = ?")
                        .params(key.tenant(), key.name(), piece.added())
                        .query((row, number) -> decode(row.getBytes("merged_versions")))
                        .single()
                        .anyMatch(merged -> merged == version);
    }

    private static LongStream decode(byte @Nullable [] encoded) {
        if (encoded == null) {
            return LongStream.empty();
        }
        long[] versions = new long[encoded.length / Long.BYTES];
        ByteBuffer.wrap(encoded).asLongBuffer().get(versions);
        return Arrays.stream(versions);
    }
}
