package io.warpline.executor;

import io.warpline.backend.Workers;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Accounts for the processes that run users' kernels on one device: which tenants have one, which job's turn it is at each,
 * and the memory that they take. A worker ends on a thread of its own, and its memory counts until it has gone. The
 * {@link DeviceQueue}'s lock guards this class.
 */
final class WorkerSlots {
    private static final Logger LOG = LoggerFactory.getLogger(WorkerSlots.class);

    /** A tenant's place among the workers. */
    private static final class Slot {
        final String tenant;
        /** The job whose turn it is, and those that it has let in between the rounds of its loop. */
        final Set<Task> jobs = new HashSet<>();
        /** How many of those hold memory. */
        int grants;
        /** Whether the worker's own memory is counted, as it is from before its start until after its end. */
        boolean counted;

        boolean ending;
        boolean timerSet;
        long idleSince;

        Slot(String tenant) {
            this.tenant = tenant;
        }
    }

    private final Optional<Workers> workers;
    private final Consumer<Runnable> update;
    /** The least recently used comes first. */
    private final SequencedMap<String, Slot> slots = new LinkedHashMap<>();

    private long usedBytes;

    /**
     * @param workers empty for a device that has none, whose jobs then need none
     * @param update makes a change under the queue's lock, and then lets waiting jobs try again
     */
    WorkerSlots(Optional<Workers> workers, Consumer<Runnable> update) {
        this.workers = workers;
        this.update = update;
    }

    long usedBytes() {
        return usedBytes;
    }

    /** Gives a job its turn at its tenant's worker, if it can. If every slot is taken, an idle worker begins to make way. */
    boolean claim(Task task) {
        String tenant = task.worker.orElseThrow().tenant();
        if (!slots.containsKey(tenant) && slots.size() >= workers().limit()) {
            endOneOf(slots.values().stream().filter(slot -> slot.jobs.isEmpty()));
            return false;
        }
        Slot slot = slots.computeIfAbsent(tenant, Slot::new);
        return !slot.ending && slot.jobs.isEmpty() && slot.jobs.add(task);
    }

    /** Whether a job should go to a loader first, to have its worker started. */
    boolean needsStart(Task task) {
        Slot slot = slotOf(task);
        return slot != null && !slot.counted && task.worker.orElseThrow().usesStandingWorker();
    }

    /** Whether a job must wait for its tenant's last worker to go. */
    boolean isEndingFor(Task task) {
        Slot slot = slotOf(task);
        return slot != null && slot.ending;
    }

    /** What {@link #grant} would add to {@link #usedBytes}. */
    long bytesFor(Task task) {
        Slot slot = slotOf(task);
        return slot == null
                ? 0
                : task.worker.orElseThrow().extraBytes()
                        + (slot.counted ? 0 : workers().bytesEach());
    }

    /** The memory of the workers that could be ended for a job. */
    long evictableBytes(Task task) {
        return slots.isEmpty() ? 0 : evictable(task).count() * workers().bytesEach();
    }

    /** Begins to end one of those workers. The job tries again when it has gone. */
    void evictFor(Task task) {
        endOneOf(evictable(task));
    }

    private Stream<Slot> evictable(Task task) {
        return slots.values().stream().filter(slot -> slot.counted && slot.grants == 0 && !slot.equals(slotOf(task)));
    }

    void grant(Task task) {
        Slot slot = slotOf(task);
        if (slot != null) {
            usedBytes += bytesFor(task);
            slot.jobs.add(task);
            slot.grants++;
            slot.counted = true;
            slots.putLast(slot.tenant, slot);
        }
    }

    /** Takes back a job's grant, and ends its turn. */
    void release(Task task) {
        Slot slot = slotOf(task);
        if (slot != null) {
            usedBytes -= task.worker.orElseThrow().extraBytes();
            slot.grants--;
            if (slot.grants == 0 && !workers().isRunning(slot.tenant)) {
                end(slot);
            }
            leave(task);
        }
    }

    /** Ends the turn of a job that holds no memory, if it has one. */
    void leave(Task task) {
        Slot slot = slotOf(task);
        if (slot == null || !slot.jobs.remove(task) || !slot.jobs.isEmpty() || slot.ending) {
            return;
        }
        if (slot.counted) {
            slot.idleSince = System.nanoTime();
            endIfIdle(slot);
        } else {
            slots.remove(slot.tenant);
        }
    }

    private void endIfIdle(Slot slot) {
        if (slot.timerSet || !slot.jobs.isEmpty() || slot.ending || !slot.counted) {
            return;
        }
        long nanosLeft = workers().idleTime().toNanos() - (System.nanoTime() - slot.idleSince);
        if (nanosLeft <= 0) {
            end(slot);
            return;
        }
        slot.timerSet = true;
        CompletableFuture.delayedExecutor(nanosLeft, TimeUnit.NANOSECONDS, update::accept)
                .execute(() -> {
                    slot.timerSet = false;
                    endIfIdle(slot);
                });
    }

    /** Ends the first of these workers, unless one is on its way out already, which may be enough. */
    private void endOneOf(Stream<Slot> candidates) {
        if (slots.values().stream().noneMatch(slot -> slot.ending)) {
            candidates.findFirst().ifPresent(this::end);
        }
    }

    private void end(Slot slot) {
        slot.ending = true;
        Thread.ofPlatform().name("worker-end").daemon().start(() -> {
            try {
                workers().end(slot.tenant);
            } catch (RuntimeException failure) {
                LOG.error("The memory of a kernel worker could not be freed.", failure);
            } finally {
                update.accept(() -> ended(slot));
            }
        });
    }

    private void ended(Slot slot) {
        usedBytes -= workers().bytesEach();
        slot.ending = false;
        slot.counted = false;
        if (slot.jobs.isEmpty()) {
            slots.remove(slot.tenant);
        }
    }

    private @Nullable Slot slotOf(Task task) {
        return task.worker.isEmpty() ? null : slots.get(task.worker.get().tenant());
    }

    private Workers workers() {
        return workers.orElseThrow();
    }
}
