package io.warpline.store.scratch;

import io.warpline.memory.SpareMemory;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Content;
import io.warpline.tensor.DeviceTensor;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.function.Consumer;

/**
 * Holds the bytes of all tenants' scratch tensors. When memory is short, the tenant with the most there has its least
 * recently used chunks moved to the disk, so tenants end up with equal shares.
 */
public final class ScratchSpace {
    /** One tenant's chunks that are in memory, least recently used first. */
    private static final class Resident {
        final SequencedSet<Chunk> chunks = new LinkedHashSet<>();
        long bytes;
    }

    private final SpareMemory memory;
    private final SpillFiles files;
    private final Map<String, Resident> resident = new HashMap<>();

    public ScratchSpace(SpareMemory memory, SpillFiles files) {
        this.memory = memory;
        this.files = files;
        memory.lendTo(this::tryToMakeRoom);
    }

    public long memoryBytes() {
        return memory.usedBytes();
    }

    public long diskBytes() {
        return files.usedBytes();
    }

    /**
     * Copies a tensor's bytes in, unless they are on a device and can stay there. The caller has the one reference to the result.
     *
     * @throws Problem if neither the memory nor the disk has room
     */
    public ScratchBytes write(String tenant, Content content) {
        DeviceTensor result = content.onDevice();
        if (result == null) {
            return new ScratchBytes(
                    this, tenant, copyIn(tenant, content), content.type().bytes());
        }
        if (!result.tryRetain()) {
            throw Chunk.deleted("the job's result");
        }
        return ScratchBytes.holding(this, tenant, result);
    }

    /** Lends a buffer of at most a chunk's size. */
    void withBuffer(String tenant, long bytes, Consumer<MemorySegment> use) {
        MemorySegment block = memory.take(tenant, bytes);
        try {
            use.accept(block.asSlice(0, bytes));
        } finally {
            memory.give(tenant, block);
        }
    }

    List<Chunk> copyIn(String tenant, Content content) {
        long total = content.type().bytes();
        requireRoom(total);
        List<Chunk> chunks = new ArrayList<>();
        try {
            for (long at = 0; at < total; at += Chunk.MAX_BYTES) {
                chunks.add(fill(tenant, content, at, Math.min(Chunk.MAX_BYTES, total - at)));
                add(chunks.getLast());
                makeRoom();
            }
            return List.copyOf(chunks);
        } catch (RuntimeException | Error failure) {
            chunks.forEach(this::free);
            throw failure;
        }
    }

    private void requireRoom(long bytes) {
        long excess = bytes - Math.max(0, memory.limitBytes() - memory.usedBytes());
        if (excess > 0 && excess > files.freeBytes()) {
            throw new Problem(
                    Code.STORAGE_FULL,
                    "beyond the spare memory this needs %s of the service's disk, which has %s free; delete tensors, programs or jobs, or make room, and retry."
                            .formatted(Problem.bytes(excess), Problem.bytes(files.freeBytes())));
        }
    }

    private Chunk fill(String tenant, Content content, long offset, long bytes) {
        MemorySegment block = memory.take(tenant, bytes);
        try {
            content.bytes().fill(offset, block.asSlice(0, bytes));
            return new Chunk(tenant, block, bytes, memory, files);
        } catch (RuntimeException | Error failure) {
            memory.give(tenant, block);
            throw failure;
        }
    }

    private boolean tryToMakeRoom() {
        try {
            makeRoom();
            return true;
        } catch (Problem noDisk) {
            return false;
        }
    }

    private void makeRoom() {
        while (memory.isOverdrawn()) {
            Chunk victim = takeVictim().orElse(null);
            if (victim == null) {
                return; // The rest is being filled or moved by other threads.
            }
            try {
                victim.spill();
            } catch (RuntimeException | Error failure) {
                add(victim); // If it was freed meanwhile, its next turn only removes it.
                throw failure;
            }
        }
    }

    private synchronized Optional<Chunk> takeVictim() {
        Optional<Chunk> victim = resident.values().stream()
                .filter(tenant -> !tenant.chunks.isEmpty())
                .max(Comparator.comparingLong(tenant -> tenant.bytes))
                .map(tenant -> tenant.chunks.getFirst());
        victim.ifPresent(this::remove);
        return victim;
    }

    private synchronized void add(Chunk chunk) {
        Resident tenant = resident.computeIfAbsent(chunk.tenant, _ -> new Resident());
        tenant.chunks.addLast(chunk);
        tenant.bytes += chunk.bytes;
    }

    private synchronized boolean remove(Chunk chunk) {
        Resident tenant = resident.get(chunk.tenant);
        if (tenant == null || !tenant.chunks.remove(chunk)) {
            return false;
        }
        tenant.bytes -= chunk.bytes;
        return true;
    }

    synchronized void touch(Chunk chunk) {
        if (remove(chunk)) {
            add(chunk);
        }
    }

    void free(Chunk chunk) {
        remove(chunk);
        chunk.free();
    }
}
