package io.warpline.backend.cuda.kernel.lab;

import io.warpline.backend.Bindings;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.launch.Branch;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Grid;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.primitive.Transfer;
import java.util.List;

/**
 * Spreads a transfer's chunks over a few streams. Each chunk is copied in, goes through lab/churn.cu, and is copied
 * out.
 */
public final class TransferKernel {
    private static final KernelVariant CHURN = new KernelVariant("lab", "churn", Defines.NONE, 256);

    /** One for each direction, one for the kernel, and one to have the next chunk ready. */
    private static final int STREAMS = 4;

    private TransferKernel() {}

    public static CudaKernel of(Transfer transfer) {
        Outline outline = transfer.rounds() == 0
                ? Outline.of("memcpy")
                : Outline.of(CHURN.name()).withVariants(List.of(CHURN));
        long words = transfer.output().shape().size();
        long chunkWords = Math.ceilDiv(words, transfer.chunks());
        int streams = Math.min(STREAMS, transfer.chunks());
        return CudaKernel.of(
                outline,
                (launcher, bindings) -> launcher.branch(streams, branches -> {
                    for (int chunk = 0; chunk * chunkWords < words; chunk++) {
                        long first = chunk * chunkWords;
                        int count = Math.toIntExact(Math.min(chunkWords, words - first));
                        send(transfer, branches.get(chunk % branches.size()), bindings, first, count);
                    }
                }));
    }

    private static void send(Transfer transfer, Branch branch, Bindings bindings, long first, int count) {
        long offset = first * Integer.BYTES;
        DeviceMemory chunk =
                new DeviceMemory(bindings.address(transfer.output()) + offset, (long) count * Integer.BYTES);
        if (transfer.from() != null) {
            branch.toDevice(transfer.from().asSlice(offset, chunk.bytes()), chunk);
        }
        if (transfer.rounds() > 0) {
            Struct arguments = Struct.EMPTY
                    .pointer("data", chunk.address())
                    .int32("count", count)
                    .int32("multiplier", transfer.multiplier())
                    .int32("rounds", transfer.rounds());
            branch.launch(Grid.covering(CHURN, count).with(arguments));
        }
        if (transfer.to() != null) {
            branch.toHost(chunk, transfer.to().asSlice(offset, chunk.bytes()));
        }
    }
}
