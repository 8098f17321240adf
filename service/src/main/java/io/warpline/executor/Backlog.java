package io.warpline.executor;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All the jobs that wait for one device. A job whose turn has come, but which must wait for an upload from storage, is
 * set aside so that it holds up no other, and later gets its turn back. A job that launches a user's kernel waits apart
 * until its tenant's worker is free for it, and only then joins the others.
 */
final class Backlog {
    private final FairQueue all = new FairQueue();
    /** The jobs that are not set aside. */
    private final FairQueue ready = new FairQueue();

    private final FairQueue smallReady = new FairQueue();
    private final SequencedSet<Task> aside = new LinkedHashSet<>();

    private final FairQueue awaitingWorker = new FairQueue();

    int size() {
        return all.size();
    }

    List<Task> all() {
        return all.all();
    }

    /** A copy of one tenant's jobs, oldest first. */
    List<Task> of(String tenant) {
        return all.of(tenant);
    }

    /** The job whose turn it is. */
    @Nullable
    Task first() {
        return ready.first();
    }

    /** The first job in turn that passes a test. */
    @Nullable
    Task first(Predicate<Task> test) {
        return ready.first(test);
    }

    @Nullable
    Task firstSmall() {
        return smallReady.first();
    }

    @Nullable
    Task firstOfAnotherTenant(String tenant) {
        return ready.firstOfAnotherTenant(tenant);
    }

    void add(Task task) {
        all.add(task);
        if (task.worker.isPresent()) {
            awaitingWorker.add(task);
        } else {
            makeReady(task);
        }
    }

    private void makeReady(Task task) {
        ready.add(task);
        if (task.small) {
            smallReady.add(task);
        }
    }

    /** Offers workers to the tenants that wait for one, in turn. */
    void claimWorkers(WorkerSlots workers) {
        for (Task task : awaitingWorker.firstOfEachTenant()) {
            if (workers.claim(task)) {
                awaitingWorker.remove(task);
                makeReady(task);
            }
        }
    }

    /** The first job that waits for a worker and passes a test. */
    @Nullable
    Task firstAwaitingWorker(Predicate<Task> test) {
        return awaitingWorker.first(test);
    }

    /** Returns whether the job was here. */
    boolean remove(Task task) {
        ready.remove(task);
        smallReady.remove(task);
        aside.remove(task);
        awaitingWorker.remove(task);
        return all.remove(task);
    }

    void setAside(Task task) {
        ready.remove(task);
        smallReady.remove(task);
        aside.add(task);
    }

    /** Puts the jobs that were set aside ahead of the others, in the order in which their turns came. */
    void restore() {
        while (!aside.isEmpty()) {
            Task task = aside.removeLast();
            ready.addFirst(task);
            if (task.small) {
                smallReady.addFirst(task);
            }
        }
    }

    /** See {@link FairQueue#yieldingTo}. */
    Optional<Task> yieldingTo(String tenant) {
        return all.yieldingTo(tenant);
    }
}
