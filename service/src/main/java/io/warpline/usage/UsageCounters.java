package io.warpline.usage;

import io.warpline.executor.JobListener;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.LongAdder;

/** Counts each tenant's use in memory, with no lock, until {@link UsageLedger} collects it. */
public final class UsageCounters implements JobListener {
    private record Counters(LongAdder jobs, LongAdder deviceNanos, LongAdder bytesIn, LongAdder bytesOut) {
        Counters() {
            this(new LongAdder(), new LongAdder(), new LongAdder(), new LongAdder());
        }

        Usage drain() {
            return new Usage(drain(jobs), drain(deviceNanos), drain(bytesIn), drain(bytesOut));
        }

        /** Subtracts what it has read, and so keeps whatever is added meanwhile. */
        private static long drain(LongAdder counter) {
            long sum = counter.sum();
            counter.add(-sum);
            return sum;
        }
    }

    private final Map<String, Counters> byTenant = new ConcurrentHashMap<>();

    @Override
    public void succeeded(Success job) {
        countJob(job.tenant(), job.deviceNanos());
    }

    @Override
    public void failed(Failure job) {
        if (job.deviceNanos() > 0) {
            countJob(job.tenant(), job.deviceNanos());
        }
    }

    private void countJob(String tenant, long deviceNanos) {
        Counters counters = of(tenant);
        counters.jobs.increment();
        counters.deviceNanos.add(deviceNanos);
    }

    public void countTransfer(String tenant, long bytesIn, long bytesOut) {
        Counters counters = of(tenant);
        counters.bytesIn.add(bytesIn);
        counters.bytesOut.add(bytesOut);
    }

    private Counters of(String tenant) {
        return byTenant.computeIfAbsent(tenant, _ -> new Counters());
    }

    /** What each tenant has used since the last call, if anything. */
    synchronized Map<String, Usage> drain() {
        Map<String, Usage> used = new HashMap<>();
        byTenant.forEach((tenant, counters) -> used.put(tenant, counters.drain()));
        used.values().removeIf(Usage.NONE::equals);
        return used;
    }
}
