package io.warpline.backend.cuda.usercode;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Lends each tenant a process of its own, for one source at a time. When more tenants compile than there may be processes, they
 * take turns, so a tenant waits for at most one source of each other's.
 */
final class CompilerPool implements AutoCloseable {
    /** How often a waiting thread asks whether it should stop. */
    static final long CHECKPOINT_MILLIS = 10;

    private record Idle(CompilerProcess process, Future<?> expiry) {}

    private final CompilerLimits limits;
    private final Supplier<CompilerProcess> starter;
    private final ScheduledThreadPoolExecutor timer = new ScheduledThreadPoolExecutor(
            1, Thread.ofPlatform().name("kernel-compiler-expiry").daemon().factory());

    // The monitor of this pool guards the rest.
    private final List<Turn> waiting = new ArrayList<>();
    private final Map<String, Turn> running = new HashMap<>();

    /** The processes that nobody has borrowed, by tenant, the longest unused first. */
    private final SequencedMap<String, Idle> idle = new LinkedHashMap<>();

    private boolean closed;

    CompilerPool(CompilerLimits limits, Supplier<CompilerProcess> starter) {
        this.limits = limits;
        this.starter = starter;
        timer.setRemoveOnCancelPolicy(true);
    }

    static Problem stopping() {
        return new Problem(Code.SHUTTING_DOWN, "the service is stopping; retry shortly.");
    }

    /** A tenant's place in the queue, and then its hold on a process. */
    final class Turn implements AutoCloseable {
        private final String tenant;
        private @Nullable CompilerProcess process;

        private Turn(String tenant) {
            this.tenant = tenant;
        }

        /** The tenant's process, which is started if it has none. */
        CompilerProcess process() {
            CompilerProcess kept = takeIdle(this);
            return kept != null ? kept : adopt(this, starter.get());
        }

        @Override
        public void close() {
            release(this);
        }
    }

    /** Waits until it is the tenant's turn. */
    Turn awaitTurn(String tenant, Runnable checkpoint) {
        Turn turn = enqueue(tenant);
        try {
            while (!awaitBriefly(turn)) {
                checkpoint.run();
            }
            return turn;
        } catch (RuntimeException | Error failure) {
            turn.close();
            throw failure;
        }
    }

    private synchronized Turn enqueue(String tenant) {
        Turn turn = new Turn(tenant);
        waiting.add(turn);
        admit();
        return turn;
    }

    @SuppressWarnings("WaitNotInLoop") // The caller loops, and runs its checkpoint outside the monitor.
    private synchronized boolean awaitBriefly(Turn turn) {
        try {
            if (!closed && !isRunning(turn)) {
                wait(CHECKPOINT_MILLIS);
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
            throw stopping();
        }
        if (closed) {
            throw stopping();
        }
        return isRunning(turn);
    }

    private boolean isRunning(Turn turn) {
        return turn.equals(running.get(turn.tenant));
    }

    private void admit() {
        waiting.removeIf(turn -> running.size() < limits.processes() && running.putIfAbsent(turn.tenant, turn) == null);
        notifyAll();
    }

    /** Gives a turn its tenant's process, or else makes room for a new one. */
    private synchronized @Nullable CompilerProcess takeIdle(Turn turn) {
        Idle own = idle.remove(turn.tenant);
        if (own != null) {
            own.expiry.cancel(false);
            if (own.process.isUsable()) {
                turn.process = own.process;
                return own.process;
            }
        }
        List<String> spare = new ArrayList<>(idle.keySet());
        spare.removeAll(running.keySet());
        spare.stream()
                .limit(Math.max(0, spare.size() + running.size() - limits.processes()))
                .forEach(this::end);
        return null;
    }

    private synchronized CompilerProcess adopt(Turn turn, CompilerProcess started) {
        if (closed) {
            started.close();
            throw stopping();
        }
        turn.process = started;
        return started;
    }

    private synchronized void release(Turn turn) {
        if (!running.remove(turn.tenant, turn)) {
            waiting.remove(turn);
            return;
        }
        CompilerProcess process = turn.process;
        if (process != null && process.isUsable()) {
            Future<?> expiry =
                    timer.schedule(() -> end(turn.tenant), limits.idleTime().toNanos(), TimeUnit.NANOSECONDS);
            idle.put(turn.tenant, new Idle(process, expiry));
        }
        // The sort is stable, so this only sends the tenant's other sources to the back.
        waiting.sort(Comparator.comparing(other -> other.tenant.equals(turn.tenant)));
        admit();
    }

    private synchronized void end(String tenant) {
        Idle ended = idle.remove(tenant);
        if (ended != null) {
            ended.expiry.cancel(false);
            ended.process.kill();
        }
    }

    @Override
    public synchronized void close() {
        closed = true;
        timer.shutdownNow();
        idle.values().forEach(kept -> kept.process.close());
        idle.clear();
        for (Turn turn : running.values()) {
            if (turn.process != null) {
                turn.process.close();
            }
        }
        notifyAll();
    }
}
