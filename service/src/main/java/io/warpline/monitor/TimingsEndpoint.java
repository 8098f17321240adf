package io.warpline.monitor;

import io.warpline.executor.JobListener;
import io.warpline.executor.Phase;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.stereotype.Component;

/** Where the time of the latest jobs went, by op or program and by device. A tenant is shown its own jobs alone. */
@Component
@Endpoint(id = "timings")
class TimingsEndpoint implements JobListener {
    static final int WINDOW = 256;
    private static final List<Phase> PHASES = List.of(Phase.values());

    record Timings(List<Entry> timings) {}

    /** {@code jobs} counts all that succeeded; {@code phases} describes the latest {@code samples} of them. */
    record Entry(String op, String device, long jobs, int samples, Map<String, Spread> phases) {}

    record Spread(double medianMs, double p95Ms, double maxMs) {}

    private final Windows ofEveryone = new Windows();
    private final Map<String, Windows> byTenant = new ConcurrentHashMap<>();
    private final Audience audience;

    TimingsEndpoint(Audience audience) {
        this.audience = audience;
    }

    @Override
    public void succeeded(Success job) {
        ofEveryone.add(job);
        windowsOf(job.tenant()).add(job);
    }

    private Windows windowsOf(String tenant) {
        return byTenant.computeIfAbsent(tenant, _ -> new Windows());
    }

    @ReadOperation
    Timings timings() {
        Windows windows = audience.tenant().map(this::windowsOf).orElse(ofEveryone);
        return new Timings(windows.byWorkload.entrySet().stream()
                .sorted(Map.Entry.comparingByKey(Workload.ORDER))
                .map(entry -> entry.getValue().describe(entry.getKey()))
                .filter(entry -> entry.jobs() > 0)
                .toList());
    }

    /** The windows that one audience is shown. */
    private static final class Windows {
        private final Map<Workload, Window> byWorkload = new ConcurrentHashMap<>();
        private final ProgramLabels programs = new ProgramLabels(
                System::nanoTime,
                label -> byWorkload.keySet().removeIf(workload -> workload.op().equals(label)));

        void add(Success job) {
            byWorkload
                    .computeIfAbsent(new Workload(programs.admit(job.label()), job.device()), _ -> new Window())
                    .add(job.nanos());
        }
    }

    private static final class Window {
        private final long[][] nanosByPhase = new long[PHASES.size()][WINDOW];
        private long jobs;

        synchronized void add(Map<Phase, Long> nanos) {
            int slot = (int) (jobs++ % WINDOW);
            for (int phase = 0; phase < PHASES.size(); phase++) {
                nanosByPhase[phase][slot] = nanos.getOrDefault(PHASES.get(phase), 0L);
            }
        }

        synchronized Entry describe(Workload workload) {
            int samples = (int) Math.min(jobs, WINDOW);
            Map<String, Spread> phases = new LinkedHashMap<>();
            for (int phase = 0; samples > 0 && phase < PHASES.size(); phase++) {
                long[] sorted = Arrays.copyOf(nanosByPhase[phase], samples);
                Arrays.sort(sorted);
                phases.put(
                        PHASES.get(phase).wireName(),
                        new Spread(percentileMs(sorted, 50), percentileMs(sorted, 95), percentileMs(sorted, 100)));
            }
            return new Entry(workload.op(), workload.device(), jobs, samples, phases);
        }

        /** By nearest rank, so it is a time that some job took. */
        private static double percentileMs(long[] sorted, int percent) {
            return (double) sorted[Math.ceilDiv(sorted.length * percent, 100) - 1] / 1e6;
        }
    }
}
