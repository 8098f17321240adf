package io.warpline.backend.cpu.sort;

import io.warpline.backend.Bindings;
import io.warpline.backend.cpu.common.Cores;
import io.warpline.backend.cpu.common.CpuKernel;
import io.warpline.backend.cpu.common.Elements;
import io.warpline.primitive.Sort;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.util.Optional;
import java.util.function.LongConsumer;

/**
 * The CPU's sort and top-k kernel, with one thread for each row. For a small k, the candidates are kept in a list that
 * is shorter than the row. Whenever the list fills, it is sorted and cut to k, and its last key becomes the threshold
 * that later elements must beat.
 */
public record CpuSort(Sort work) implements CpuKernel {
    private static final int MIN_LIST = 128;
    private static final int ELEMENTS_PER_CHECKPOINT = 1 << 24;

    private long capacity() {
        return Math.min(work.n(), Math.max(MIN_LIST, 4 * work.k()));
    }

    @Override
    public long workspaceBytes() {
        return Cores.workers(work.rows(), work.n()) * capacity() * KeyedIndices.BYTES_EACH;
    }

    @Override
    public void run(Bindings bindings) {
        long share = capacity() * KeyedIndices.BYTES_EACH;
        MemorySegment workspace = Elements.segment(bindings.workspace());
        Cores.share(work.rows(), work.n(), bindings, it -> worker(workspace.asSlice(it * share, share), bindings));
    }

    private LongConsumer worker(MemorySegment memory, Bindings bindings) {
        DType type = work.input().dtype();
        KeyedIndices list = new KeyedIndices(memory, type.bytes(), bindings);
        MemorySegment input = Elements.of(work.input(), bindings).memory();
        Optional<MemorySegment> values =
                work.values().map(it -> Elements.of(it, bindings).memory());
        Optional<MemorySegment> indices =
                work.indices().map(it -> Elements.of(it, bindings).memory());
        OrderKey order = new OrderKey(type, work.descending());
        long k = work.k();
        long rowBytes = work.n() * type.bytes();
        return number -> {
            MemorySegment row = input.asSlice(work.input().byteOffset() + number * rowBytes, rowBytes);
            rank(row, order, list, bindings);
            values.ifPresent(to -> {
                for (long i = 0; i < k; i++) type.store(to, number * k + i, type.load(row, list.index(i)));
            });
            indices.ifPresent(to -> {
                for (long i = 0; i < k; i++) DType.INT64.store(to, number * k + i, list.index(i));
            });
        };
    }

    /** Leaves the row's first k at the front of the list. */
    private void rank(MemorySegment row, OrderKey order, KeyedIndices list, Bindings bindings) {
        DType type = work.input().dtype();
        long n = work.n();
        long capacity = capacity();
        long count = 0;
        long threshold = 0;
        for (long index = 0; index < n; index++) {
            if ((index + 1) % ELEMENTS_PER_CHECKPOINT == 0) {
                bindings.checkpoint();
            }
            if (count == capacity) {
                list.sort(count);
                count = work.k();
                threshold = list.key(count - 1);
            }
            long key = order.of(type.load(row, index));
            if (index < capacity || Long.compareUnsigned(key, threshold) < 0) {
                list.set(count++, key, index);
            }
        }
        list.sort(count);
    }
}
