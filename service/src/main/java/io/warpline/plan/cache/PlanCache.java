package io.warpline.plan.cache;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.warpline.op.catalogue.launch.TenantCompiler;
import io.warpline.plan.Invocation;
import io.warpline.plan.JobSpec;
import io.warpline.plan.Planner;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.TensorSource;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Function;

/**
 * Lowers jobs, and keeps the graph and the plans of each {@link JobForm} that comes again. Tenants share no entry. Any
 * thread may use it.
 */
public final class PlanCache {
    private static final int SEEN_SLOTS = 1 << 12;

    /** No entry takes more than this fraction of the cache. */
    private static final int LARGEST_ENTRY_DIVISOR = 4;

    private final long capacityBytes;
    private final int maxRank;
    private final Cache<JobForm.Key, CachedGraph> graphs;
    /** The hashes of recent forms. A form is kept only when it comes again, so one-off jobs leave nothing on the heap. */
    private final AtomicIntegerArray seen = new AtomicIntegerArray(SEEN_SLOTS);

    /** @param capacityBytes the heap that its entries may take, with one plan each */
    public PlanCache(long capacityBytes, int maxRank) {
        this.capacityBytes = capacityBytes;
        this.maxRank = maxRank;
        this.graphs = Caffeine.newBuilder()
                .maximumWeight(capacityBytes)
                .weigher((JobForm.Key key, CachedGraph graph) -> Math.clamp(bytes(key, graph), 1, Integer.MAX_VALUE))
                .executor(Runnable::run) // Waking another thread would take longer than the upkeep does.
                .build();
    }

    /** Gives what {@link Planner#plan} gives, and throws what it throws. */
    public Invocation invocation(
            String tenant,
            JobSpec job,
            Function<String, Optional<TensorSource>> storedTensors,
            HostAllocator memory,
            TenantCompiler compiler) {
        if (job.options().dryRun() && job.launches()) { // Its reply needs what the compiler made.
            return Planner.plan(job, storedTensors, memory, maxRank, Planner.Observer.NONE, compiler);
        }
        JobForm form = new JobForm(tenant, job, storedTensors);
        CachedGraph cached = graphs.getIfPresent(form.key());
        if (cached != null) {
            Optional<Invocation> bound = cached.bind(form, job.origin(), storedTensors, memory);
            if (bound.isPresent()) {
                return bound.get();
            }
        } else if (isNew(form.key())) {
            return Planner.plan(job, storedTensors, memory, maxRank, Planner.Observer.NONE, compiler);
        }
        Lowering lowering = new Lowering(form, job, storedTensors, memory, maxRank, compiler);
        CachedGraph graph = new CachedGraph(lowering);
        if (bytes(form.key(), graph) <= capacityBytes / LARGEST_ENTRY_DIVISOR) {
            graph.copyConstants();
            graphs.put(form.key(), graph);
        }
        return graph.adopt(lowering.invocation, job.origin());
    }

    /** Each hash has two slots, so that two forms which take turns do not keep each other out. */
    private boolean isNew(JobForm.Key key) {
        int hash = key.hashCode();
        int first = Math.floorMod(hash, SEEN_SLOTS);
        int second = Math.floorMod(hash / SEEN_SLOTS, SEEN_SLOTS);
        boolean isNew = seen.get(first) != hash && seen.get(second) != hash;
        seen.set(first, hash);
        seen.set(second, hash);
        return isNew;
    }

    private static long bytes(JobForm.Key key, CachedGraph graph) {
        return key.bytes() + graph.bytes();
    }

    /** About how much heap its entries take. */
    public long usedBytes() {
        graphs.cleanUp();
        return graphs.policy().eviction().orElseThrow().weightedSize().orElseThrow();
    }
}
