package io.warpline.executor;

import io.warpline.backend.DeviceMemory;
import io.warpline.executor.DeviceQueue.Admitted;
import io.warpline.executor.Grant.Hold;
import io.warpline.primitive.Buffer;
import io.warpline.primitive.Search;
import io.warpline.primitive.View;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * The searches of a {@link Batch} as one primitive. The members' own buffers are packed into one allocation, uploads
 * first and outputs last, so that a pass takes one copy each way however many members it has.
 */
final class BatchedSearch {
    private static final int ALIGNMENT = 16;

    /** A buffer's id means something within one job only. */
    private record Owned(Task task, Buffer buffer) {}

    final Search search;
    final long uploadBytes;
    final long packedBytes;

    private final Map<Owned, Buffer> renamed = new HashMap<>();
    private final Map<Buffer, Long> offsets = new HashMap<>();
    private final Map<Buffer, ResidentCopy> residents = new HashMap<>();
    private long end;

    BatchedSearch(List<Admitted> members) {
        for (Admitted member : members) {
            for (Hold hold : member.grant().holds()) {
                residents.put(rename(member.task(), hold.buffer()), hold.resident());
            }
            pack(member.task(), member.task().plan.graph().uploads().stream());
        }
        uploadBytes = end;

        List<Search.Ask> asks = new ArrayList<>();
        for (Admitted member : members) {
            Task task = member.task();
            pack(task, searchOf(task).outputs().stream().map(View::buffer));
            for (Search.Ask ask : searchOf(task).asks()) {
                asks.add(new Search.Ask(
                        rename(task, ask.queries()),
                        ask.filter()
                                .map(it -> new Search.Filter(rename(task, it.labels()), rename(task, it.allowed()))),
                        rename(task, ask.scores()),
                        rename(task, ask.indices())));
            }
        }
        packedBytes = end;

        Task first = members.getFirst().task();
        search = new Search(
                rename(first, searchOf(first).corpus()), searchOf(first).metric(), asks);
    }

    private static Search searchOf(Task task) {
        return task.batchCandidate.orElseThrow().search();
    }

    private void pack(Task task, Stream<Buffer> buffers) {
        buffers.forEachOrdered(buffer -> {
            offsets.put(rename(task, buffer), end);
            end += Math.ceilDiv(buffer.bytes(), ALIGNMENT) * ALIGNMENT;
        });
    }

    private View rename(Task task, View view) {
        return new View(rename(task, view.buffer()), view.dtype(), view.layout());
    }

    private Buffer rename(Task task, Buffer buffer) {
        return renamed.computeIfAbsent(new Owned(task, buffer), _ -> new Buffer(renamed.size(), buffer.bytes()));
    }

    /** Where one of a member's own buffers lies in the packed allocation. */
    long offset(Task task, Buffer buffer) {
        return Objects.requireNonNull(offsets.get(rename(task, buffer)));
    }

    /** Where a buffer of {@link #search} lies on the device. */
    DeviceMemory memory(Buffer buffer, DeviceMemory packed) {
        ResidentCopy resident = residents.get(buffer);
        return resident != null
                ? resident.memory.slice(0, buffer.bytes())
                : packed.slice(Objects.requireNonNull(offsets.get(buffer)), buffer.bytes());
    }
}
