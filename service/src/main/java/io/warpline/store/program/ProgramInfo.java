package io.warpline.store.program;

import io.warpline.store.tensor.ProgramPieces;
import io.warpline.tensor.TensorSource;

/**
 * The record of one version of a program.
 *
 * @param createdAt in epoch milliseconds
 * @param bytes the size of its blob
 * @param tick that of its piece
 */
public record ProgramInfo(String tenant, String name, long version, long createdAt, long bytes, long tick) {
    TensorSource.Key piece() {
        return ProgramPieces.key(tenant, name, version);
    }
}
