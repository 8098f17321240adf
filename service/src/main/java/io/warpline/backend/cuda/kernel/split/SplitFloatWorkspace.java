package io.warpline.backend.cuda.kernel.split;

import io.warpline.backend.cuda.launch.WorkspaceLayout;

/** Where the parts of a split float32 product lie in its workspace, as offsets in bytes. */
final class SplitFloatWorkspace {
    private static final int VERDICT_BYTES = 256;
    private static final int FLAG_BYTES_PER_TILE = 8;
    private static final int MASK_BYTES_PER_TILE = 2048;
    /** TF32 parts take twice the room of float16 parts. Operands larger than this are split half of k at a time. */
    private static final long MAX_UNHALVED_BYTES = 256L << 20;

    // Everything up to zeroedEnd starts at zero. A second attempt zeroes it again from the verdict on.
    final long aShifts;
    final long bShifts;
    final long shiftSpread;
    final long verdict;
    final long failureCount;
    final long warpFlags;
    final long aRecords;
    final long bRecords;
    final long zeroedEnd;

    final long failureList;
    final long masks;
    // The TF32 parts take the place of the float16 parts.
    final long aPanels;
    final long bPanels;
    final long bytes;

    /** How many failed elements are worked out one by one. More are cheaper to work out tile by tile. */
    final int failureCapacity;
    /** How much of k the panels hold as TF32 parts. */
    final int tf32Depth;

    SplitFloatWorkspace(HopperLoop loop, SplitForm a, SplitForm b) {
        int k = a.operand().k();
        int kBlocks = Math.ceilDiv(k, SplitForm.K_BLOCK);
        int tf32KBlocks = a.panelBytes() + b.panelBytes() > MAX_UNHALVED_BYTES ? Math.ceilDiv(kBlocks, 2) : kBlocks;
        tf32Depth = tf32KBlocks * SplitForm.K_BLOCK;
        failureCapacity = Math.clamp(loop.product().output().shape().size() / 1024, 256, 1 << 24);

        WorkspaceLayout scratch = new WorkspaceLayout();
        aShifts = scratch.take((long) k * Integer.BYTES);
        bShifts = scratch.take((long) k * Integer.BYTES);
        shiftSpread = scratch.take(Integer.BYTES);
        verdict = scratch.take(VERDICT_BYTES);
        failureCount = scratch.take(Integer.BYTES);
        warpFlags = scratch.take(loop.tiles() * FLAG_BYTES_PER_TILE);
        aRecords = scratch.take(a.recordBytes());
        bRecords = scratch.take(b.recordBytes());
        zeroedEnd = scratch.bytes();
        failureList = scratch.take((long) failureCapacity * Long.BYTES);
        masks = scratch.take(loop.tiles() * MASK_BYTES_PER_TILE);
        aPanels = scratch.take(a.panelBytes() / kBlocks * tf32KBlocks * 2);
        bPanels = scratch.take(b.panelBytes() / kBlocks * tf32KBlocks * 2);
        bytes = scratch.bytes();
    }
}
