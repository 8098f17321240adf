package io.warpline.backend.cuda.kernel.rows;

import static java.util.Map.entry;

import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.kernel.common.Fused;
import io.warpline.backend.cuda.kernel.common.Walk;
import io.warpline.backend.cuda.launch.CudaKernel;
import io.warpline.backend.cuda.launch.Outline;
import io.warpline.backend.cuda.launch.Slabs;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.primitive.Layout;
import io.warpline.primitive.Rows;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Launches rows/fused_rows.cu, for rows that fit the registers of a block or a cluster. */
public final class RowsKernel {
    static final String NAME = "fused_rows";

    /** The registers that a thread may fill with its share of a row. It needs as many again to work. */
    private static final int ROW_REGISTERS = 64;
    /** With no more than this many of them, twice the threads fit an SM. */
    private static final int FEW_ROW_REGISTERS = 16;
    /** Bounds the unrolled code of one thread, in adds, and with it the time to compile. */
    private static final int MAX_CODE_LENGTH = 8192;

    private static final int THREADS_PER_SM = 512;
    private static final int SECTOR_BYTES = 32;

    /** A thread's share of a row that keeps memory busy, in bytes and at most in elements. */
    private static final int WANTED_BYTES = 64;

    private static final int WANTED_ITEMS = 32;
    /** A ragged row's edge costs each thread another element, so it is spread over more. */
    private static final int RAGGED_BYTES = 112;

    /** Rows of at least this many threads prefetch the row that lies so many bytes ahead. */
    private static final int PREFETCH_LANES = 256;

    private static final long PREFETCH_BYTES = 2 << 20;

    private RowsKernel() {}

    /** Empty if a row's values do not fit the chip. */
    public static Optional<CudaKernel> of(Rows rows, Target target) {
        Fused fused = new Fused(rows);
        RowFormula formula = RowFormula.of(rows, fused);
        int elementBytes = formula.widestAccess(fused);
        int items = Math.min(
                ROW_REGISTERS / formula.registersPerElement(),
                MAX_CODE_LENGTH / fused.formula().length());
        RowPacking packing = RowPacking.of(
                rows, fused, Integer.highestOneBit(Math.clamp(items, 1, Fused.PACK_BYTES / elementBytes)));
        int width = packing.width();
        int wanted = Math.min((packing.ragged() ? RAGGED_BYTES : WANTED_BYTES) / elementBytes, WANTED_ITEMS) / width;
        int minLanes = Math.max(packing.ragged() ? 2 * width : 1, SECTOR_BYTES / (width * elementBytes));
        return RowsShape.of(rows.length() / width, wanted, Math.max(items / width, 1), minLanes, target)
                .map(shape -> of(rows, fused, formula, packing, shape));
    }

    private static CudaKernel of(Rows rows, Fused fused, RowFormula formula, RowPacking packing, RowsShape shape) {
        List<Layout> layouts = fused.layouts();
        layouts.add(Layout.dense(rows.shape()));
        Walk kept =
                Walk.of(layouts.stream().map(it -> it.axes(0, rows.keptRank())).toList());
        // Each slot's stride along a row.
        long[] steps = layouts.stream().mapToLong(it -> it.stride(-1)).toArray();
        int registers = shape.packs() * packing.width() * formula.registersPerElement();
        int resident = registers <= FEW_ROW_REGISTERS ? 2 * THREADS_PER_SM : THREADS_PER_SM;
        int rowsAhead = (int) Math.ceilDiv(PREFETCH_BYTES, rows.length() * formula.widestAccess(fused));
        Defines defines = new Defines(Map.ofEntries(
                entry("KEPT_RANK", kept.rank()),
                entry("LANES", shape.lanes()),
                entry("PACKS", shape.packs()),
                entry("WIDTH", packing.width()),
                entry("RAGGED", packing.ragged()),
                entry("PREFETCH", shape.lanes() >= PREFETCH_LANES),
                entry("BLOCKS_PER_SM", resident / shape.threads())));
        // A power of two for a block's work makes each slab a whole number of clusters.
        Slabs slabs = Slabs.of(
                new KernelVariant("rows", NAME, new RowsVariant(formula, packing.access(), defines), shape.threads()),
                shape.blocks(rows.rows()),
                (long) shape.threads() * ROW_REGISTERS,
                Slabs.ELEMENTS_PER_LAUNCH);

        return CudaKernel.of(Outline.of(NAME, slabs.grid()), (launcher, bindings) -> {
            long[] outputs =
                    rows.outputs().stream().mapToLong(bindings::address).toArray();
            Struct arguments = Struct.EMPTY
                    .struct("operands", fused.struct(bindings, rows.output()))
                    .struct("outputs", Struct.EMPTY.int64s("address", outputs))
                    .struct("kept", kept.struct())
                    .struct("step", Struct.EMPTY.int64s("of", steps))
                    .int64("rows", rows.rows())
                    .int32("length", (int) rows.length())
                    .int32("rows_ahead", rowsAhead);
            slabs.run(launcher, bindings, arguments);
        });
    }
}
