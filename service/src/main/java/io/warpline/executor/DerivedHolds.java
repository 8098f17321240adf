package io.warpline.executor;

import io.warpline.backend.Bindings;
import io.warpline.backend.Lane;
import io.warpline.executor.DerivedCopies.Copy;
import io.warpline.primitive.Buffer;
import io.warpline.problem.Problem;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The {@link DerivedCopies} that one job holds while it is on a lane. */
final class DerivedHolds {
    private final DeviceQueue queue;
    private final Lane lane;
    private final Grant grant;
    private final Map<List<Object>, Copy> held = new HashMap<>();

    DerivedHolds(DeviceQueue queue, Lane lane, Grant grant) {
        this.queue = queue;
        this.lane = lane;
        this.grant = grant;
    }

    /** Serves {@link Bindings#derived}. */
    Optional<Bindings.Derived> hold(Buffer buffer, Record recipe, long bytes) {
        List<Object> key = List.of(buffer, recipe);
        Copy known = held.get(key);
        if (known != null) { // An earlier kernel in the lane's stream fills it, if it was new.
            return Optional.of(new Bindings.Derived(known.memory, true));
        }
        Optional<Copy> copy = grant.holds().stream()
                .filter(hold -> hold.buffer().equals(buffer))
                .findFirst()
                .flatMap(hold -> queue.holdDerived(hold.resident(), recipe, bytes))
                .filter(it -> it.filled || allocate(it));
        copy.ifPresent(it -> held.put(key, it));
        return copy.map(it -> new Bindings.Derived(it.memory, it.filled));
    }

    /** Another process may have taken memory that the budget counts as free. The job does not need it. */
    private boolean allocate(Copy copy) {
        try {
            copy.memory = lane.allocate(copy.bytes);
            return true;
        } catch (Problem outOfMemory) {
            queue.releaseDerived(copy, false);
            return false;
        }
    }

    /**
     * Ends the holds, once the lane has drained.
     *
     * @param finished whether all the job's kernels have run, so that the new copies are whole
     */
    void release(boolean finished) {
        held.values().forEach(copy -> queue.releaseDerived(copy, finished));
        held.clear();
    }
}
