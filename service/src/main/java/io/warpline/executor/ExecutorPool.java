package io.warpline.executor;

import io.warpline.backend.Device;
import io.warpline.backend.DeviceLostException;
import io.warpline.plan.Invocation;
import io.warpline.plan.Plan;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.TensorSource;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.ToLongFunction;
import java.util.stream.Collectors;

/** Every device of the machine, and the choice between them. */
public final class ExecutorPool implements AutoCloseable {
    /**
     * The same for each device.
     *
     * @param lanes jobs that run at once; half of them, rounded down, are kept for small jobs
     * @param memoryBudget the bytes that a device's jobs and stored tensors may hold
     * @param replay whether plans get arenas, and with them recordings; if not, each buffer is an allocation of its own
     */
    public record Sizing(int lanes, int maxWaitingJobs, ToLongFunction<Device> memoryBudget, boolean replay) {
        public Sizing(int lanes, int maxWaitingJobs, ToLongFunction<Device> memoryBudget) {
            this(lanes, maxWaitingJobs, memoryBudget, true);
        }
    }

    /** A job's device, and its plan for that device. */
    public record Placement(DeviceExecutor executor, Plan plan) {}

    /** The refusals that another device of the same machine may not give. */
    private static final Set<Code> BEYOND_ONE_DEVICE =
            Set.of(Code.TOO_LARGE, Code.KERNEL_REFUSED, Code.LIBRARY_MISSING);

    private final List<DeviceExecutor> executors;
    private final List<DeviceExecutor> gpus;
    private final List<String> leftOut = new ArrayList<>();
    private final String summary;

    /**
     * Starts the lanes. A GPU that has no room for them is closed and left out.
     *
     * @param summary says in one line which devices serve, and why, if none has to be left out
     */
    public ExecutorPool(List<Device> devices, String summary, Sizing sizing, JobListener listener) {
        List<DeviceExecutor> started = new ArrayList<>();
        for (Device device : devices) {
            try {
                started.add(DeviceExecutor.start(device, sizing, listener));
            } catch (Problem | DeviceLostException | IllegalStateException failure) {
                if (!device.isGpu()) {
                    throw failure;
                }
                leftOut.add("%s is left out, because %s.".formatted(describe(device), whyUnusable(failure)));
                device.close();
            }
        }
        this.executors = List.copyOf(started);
        this.gpus = executors.stream().filter(it -> it.device().isGpu()).toList();
        this.summary = leftOut.isEmpty() ? summary : whoServes(gpus) + " " + String.join(" ", leftOut);
    }

    private static String whyUnusable(RuntimeException failure) {
        return failure instanceof Problem problem && problem.code() == Code.MEMORY_FULL
                ? "it has too little free memory; free some, or lower warpline.lanes"
                : "its lanes cannot be opened (" + failure.getMessage() + ")";
    }

    private static String whoServes(List<DeviceExecutor> gpus) {
        return gpus.isEmpty()
                ? "The CPU serves."
                : gpus.stream().map(it -> describe(it.device())).collect(Collectors.joining(", ", "Jobs run on ", "."));
    }

    private static String describe(Device device) {
        return device.id() + " (" + device.name() + ")";
    }

    public List<DeviceExecutor> executors() {
        return executors;
    }

    /** A sentence for each GPU that is not used, which names it and says why. */
    public List<String> leftOut() {
        return List.copyOf(leftOut);
    }

    public String summary() {
        return summary;
    }

    /** The devices that {@code auto} chooses between: the GPUs, or the CPU if there are none. */
    public List<DeviceExecutor> serving() {
        return gpus.isEmpty() ? executors : gpus;
    }

    /**
     * Plans a job for the best of the devices that its {@code device} field allows and that can run it. If none can, the
     * refusal is that of the one with the most memory.
     */
    public Placement place(String wanted, Invocation job) {
        List<DeviceExecutor> candidates = candidates(wanted);
        Problem refusal = null;
        long refusersBudget = -1;
        for (DeviceExecutor executor : candidates.size() == 1 ? candidates : bestFirst(candidates, job)) {
            try {
                return new Placement(executor, executor.plan(job));
            } catch (Problem problem) {
                if (!BEYOND_ONE_DEVICE.contains(problem.code())) {
                    throw problem;
                }
                long budget = executor.status().budgetBytes();
                if (budget > refusersBudget) {
                    refusal = problem;
                    refusersBudget = budget;
                }
            }
        }
        throw Objects.requireNonNull(refusal);
    }

    /** Refuses a job's {@code device} field if it names no device here. */
    public void requireDevice(String wanted) {
        candidates(wanted);
    }

    /** What to compile a user's kernel for, in a job with this {@code device} field. It is empty if that allows no GPU. */
    public Optional<String> architecture(String wanted) {
        return candidates(wanted).stream()
                .flatMap(it -> it.device().architecture().stream())
                .findFirst();
    }

    private List<DeviceExecutor> candidates(String wanted) {
        List<DeviceExecutor> candidates = switch (wanted) {
            case "auto" -> serving();
            case "cuda" -> gpus;
            default ->
                executors.stream().filter(it -> it.device().id().equals(wanted)).toList();
        };
        if (candidates.isEmpty()) {
            String ids = executors.stream().map(it -> it.device().id()).collect(Collectors.joining(", "));
            throw new Problem(
                            Code.UNKNOWN_DEVICE,
                            "there is no device %s; use auto, %s. %s".formatted(Problem.quote(wanted), ids, summary))
                    .inField("device");
        }
        return candidates;
    }

    private record Bid(DeviceExecutor executor, DeviceStatus status, long heldBytes) {
        int jobs() {
            return status.runningJobs() + status.waitingJobs();
        }
    }

    /** First the device that holds most of the job's stored tensors, unless it has a queue while another is idle. */
    private static List<DeviceExecutor> bestFirst(List<DeviceExecutor> candidates, Invocation job) {
        List<Bid> bids = candidates.stream()
                .map(it -> new Bid(it, it.status(), heldBytes(it, job)))
                .sorted(Comparator.comparing((Bid bid) -> bid.status.lost())
                        .thenComparing(Bid::heldBytes, Comparator.reverseOrder())
                        .thenComparingInt(Bid::jobs))
                .toList();
        boolean bestHasQueue = bids.getFirst().status.waitingJobs() > 0;
        return bids.stream()
                .sorted(Comparator.comparing(bid -> !(bestHasQueue && bid.jobs() == 0 && !bid.status.lost())))
                .map(Bid::executor)
                .toList();
    }

    private static long heldBytes(DeviceExecutor executor, Invocation job) {
        return job.stored().values().stream()
                .filter(executor::holds)
                .mapToLong(source -> source.type().bytes())
                .sum();
    }

    /** Drops every device's copy of a stored tensor, as soon as no job reads it. */
    public void forget(TensorSource.Key key) {
        executors.forEach(executor -> executor.forget(key));
    }

    @Override
    public void close() {
        try {
            for (DeviceExecutor executor : executors) {
                executor.close();
            }
        } catch (InterruptedException _) {
            Thread.currentThread().interrupt();
        }
    }
}
