package io.warpline.store.program;

import io.warpline.format.binary.Safetensors;
import io.warpline.onnx.file.Bytes;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.BlobReader;
import io.warpline.store.blob.Blobs;
import io.warpline.store.tensor.ProgramPieces;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;

/**
 * A typed constant of a program. It is read from the program's blob, and a device keeps a copy of it as it does of a
 * stored tensor. A model's files are read in the same way, a range at a time.
 */
record Constant(Key key, ProgramPieces.Kept piece, Safetensors.Member member, Blobs blobs)
        implements TensorSource, Bytes {
    @Override
    public long version() {
        return piece.tick();
    }

    @Override
    public TensorType type() {
        return member.type();
    }

    @Override
    public void read(Sink sink) {
        read(0, size(), sink);
    }

    @Override
    public long size() {
        return type().bytes();
    }

    @Override
    public void read(long from, long length, Sink sink) {
        try (BlobReader reader = blobs.reader(piece.blob(), ProgramPieces.owner(piece.key()))) {
            reader.read(member.position() + from, length, 0, sink);
        } catch (Problem problem) {
            boolean swept = problem.code() == Code.DATA_DAMAGED
                    && !blobs.isLive(piece.blob().path());
            throw swept ? ProgramSnapshot.deletedMeanwhile(piece) : problem;
        }
    }
}
