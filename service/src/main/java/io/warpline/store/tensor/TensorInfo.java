package io.warpline.store.tensor;

import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.time.Instant;
import org.jspecify.annotations.Nullable;

/**
 * The record of one version of a stored tensor.
 *
 * @param baseVersion the version that last wrote it whole; those since are appends and row updates
 */
public record TensorInfo(
        TensorSource.Key key,
        TensorType type,
        long version,
        long baseVersion,
        boolean durable,
        Instant updatedAt,
        @Nullable Instant expiresAt) {

    /** The extent of the first axis. A scalar is kept as one row. */
    public long rows() {
        return RowShapes.count(type);
    }

    /**
     * The type of some of its rows.
     *
     * @throws io.warpline.problem.Problem if it is a scalar
     */
    public TensorType typeOfRows(long count) {
        RowShapes.requireAny(this);
        return RowShapes.resized(type, count);
    }

    boolean hasExpired(Instant now) {
        return expiresAt != null && !now.isBefore(expiresAt);
    }

    TensorInfo changed(TensorType newType, long newVersion, Instant now) {
        return new TensorInfo(key, newType, newVersion, baseVersion, durable, now, expiresAt);
    }
}
