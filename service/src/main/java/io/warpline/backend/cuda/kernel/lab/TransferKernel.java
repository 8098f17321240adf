package io.warpline.backend.cuda.kernel.lab;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.Branch;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Launcher;
import io.warpline.primitive.Transfer;
import java.util.List;
import java.util.Optional;

/**
 * Spreads a transfer's chunks over a few streams. Each chunk is copied in, goes through lab/churn.cu, and is copied
 * out.
 */
public record TransferKernel(Transfer transfer) implements CudaKernel {
    private static final KernelVariant CHURN = new KernelVariant("lab", "churn", Defines.NONE, 256);

    /** One for each direction, one for the kernel, and one to have the next chunk ready. */
    private static final int STREAMS = 4;

    @Override
    public String name() {
        return transfer.rounds() == 0 ? "memcpy" : CHURN.name();
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        return Optional.empty();
    }

    @Override
    public List<KernelVariant> variants() {
        return transfer.rounds() == 0 ? List.of() : List.of(CHURN);
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        long words = transfer.output().shape().size();
        long chunkWords = Math.ceilDiv(words, transfer.chunks());
        launcher.branch(Math.min(STREAMS, transfer.chunks()), branches -> {
            for (int chunk = 0; chunk * chunkWords < words; chunk++) {
                long first = chunk * chunkWords;
                int count = Math.toIntExact(Math.min(chunkWords, words - first));
                send(branches.get(chunk % branches.size()), launcher, bindings, first, count);
            }
        });
        return this;
    }

    private void send(Branch branch, Launcher launcher, Bindings bindings, long first, int count) {
        long offset = first * Integer.BYTES;
        DeviceMemory chunk =
                new DeviceMemory(bindings.address(transfer.output()) + offset, (long) count * Integer.BYTES);
        if (transfer.from() != null) {
            branch.toDevice(transfer.from().asSlice(offset, chunk.bytes()), chunk);
        }
        if (transfer.rounds() > 0) {
            branch.launch(
                    CHURN,
                    Math.ceilDiv(count, CHURN.threads()),
                    launcher.arguments()
                            .int64(chunk.address())
                            .int32(count)
                            .int32(transfer.multiplier())
                            .int32(transfer.rounds()));
        }
        if (transfer.to() != null) {
            branch.toHost(chunk, transfer.to().asSlice(offset, chunk.bytes()));
        }
    }
}
