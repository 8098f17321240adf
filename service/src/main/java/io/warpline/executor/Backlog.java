package io.warpline.executor;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.SequencedSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * All the jobs that wait for one device. A job whose turn has come, but which must wait for an upload from storage, is
 * set aside so that it holds up no other, and later gets its turn back.
 */
final class Backlog {
    private final FairQueue all = new FairQueue();
    /** The jobs that are not set aside. */
    private final FairQueue ready = new FairQueue();

    private final FairQueue smallReady = new FairQueue();
    private final SequencedSet<Task> aside = new LinkedHashSet<>();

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
        ready.add(task);
        if (task.small) {
            smallReady.add(task);
        }
    }

    /** Returns whether the job was here. */
    boolean remove(Task task) {
        ready.remove(task);
        smallReady.remove(task);
        aside.remove(task);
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
