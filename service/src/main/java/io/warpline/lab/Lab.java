package io.warpline.lab;

import io.warpline.executor.DeviceExecutor;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobControl;
import io.warpline.format.value.Value;
import io.warpline.memory.Peer;
import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.plan.Invocation;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostAllocator;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Collectors;
import org.springframework.stereotype.Component;

/** Lists the experiments, and runs them. */
@Component
public final class Lab {
    /** An experiment as clients see it. {@code unavailable} says why each other device cannot run it. */
    public record Entry(
            String name,
            String summary,
            List<Parameter<?>> parameters,
            List<String> devices,
            Map<String, String> unavailable,
            Plot plot) {}

    public record Result(
            String experiment,
            String device,
            Map<String, Object> parameters,
            List<Map<String, Object>> rows,
            List<Skipped> skipped,
            String finding) {}

    public record Skipped(String variant, String reason) {}

    static final Parameter.Bounded REPEATS = new Parameter.Bounded("repeats", "Timed runs of each variant.", 1, 9, 100);

    static final List<Experiment> EXPERIMENTS = List.of(
            new GpuVsCpu(),
            new BlockSize(),
            new MatmulLadder(),
            new Coalescing(),
            new BankConflicts(),
            new Divergence(),
            new RegisterSpills(),
            new Transfers(),
            new Clusters());

    private static final Duration TIMEOUT = Duration.ofMinutes(5);

    /** An experiment reads no stored tensor, so the pool places it as it would this. */
    private static final Invocation NOTHING = Invocation.of(Map.of(), List.of(), new LinkedHashMap<>());

    private final ExecutorPool pool;

    Lab(ExecutorPool pool) {
        this.pool = pool;
    }

    public List<Entry> catalogue() {
        return EXPERIMENTS.stream().map(this::describe).toList();
    }

    /**
     * Runs an experiment, and waits for it.
     *
     * @param tenant whose turns in the queue it takes
     * @param given its parameters, and {@code device} and {@code timeout}
     */
    public Result run(String tenant, String name, Map<String, Value> given, HostAllocator memory) {
        Experiment experiment = named(name);
        Fields fields = new Fields(given);
        Map<String, Object> parameters = new LinkedHashMap<>();
        experiment.parameters.forEach(it -> parameters.put(it.name(), it.read(fields)));
        String wanted = fields.take("device", OptionType.TEXT).orElse("auto");
        JobControl control =
                new JobControl(tenant, fields.takeSeconds("timeout").orElse(TIMEOUT), Peer.current());
        fields.requireNoOthers();

        DeviceExecutor executor = place(experiment, wanted);
        Bench bench = new Bench(executor, pool.place("cpu", NOTHING).executor(), parameters, memory, control);
        experiment.run(bench);
        return new Result(
                name,
                executor.device().id(),
                parameters,
                bench.rows().stream().map(Row::columns).toList(),
                bench.skipped(),
                finding(experiment, bench.rows()));
    }

    private static Experiment named(String name) {
        List<String> names = EXPERIMENTS.stream().map(it -> it.name).toList();
        if (!names.contains(name)) {
            throw new Problem(
                    Code.NOT_FOUND,
                    "there is no experiment %s; use %s.".formatted(Problem.quote(name), String.join(", ", names)));
        }
        return EXPERIMENTS.get(names.indexOf(name));
    }

    private Entry describe(Experiment experiment) {
        List<String> able = new ArrayList<>();
        Map<String, String> unable = new LinkedHashMap<>();
        for (DeviceExecutor executor : pool.executors()) {
            String id = executor.device().id();
            experiment.whyNot(executor.device()).ifPresentOrElse(why -> unable.put(id, why), () -> able.add(id));
        }
        return new Entry(experiment.name, experiment.summary, experiment.parameters, able, unable, experiment.plot);
    }

    private DeviceExecutor place(Experiment experiment, String wanted) {
        DeviceExecutor placed = pool.place(wanted, NOTHING).executor();
        Optional<String> whyNot = experiment.whyNot(placed.device());
        if (whyNot.isEmpty()) {
            return placed;
        }
        List<String> able = describe(experiment).devices();
        if (!able.isEmpty() && List.of("auto", "cuda").contains(wanted)) {
            return pool.place(able.getFirst(), NOTHING).executor();
        }
        String remedy = able.isEmpty() ? pool.summary() : "Use " + String.join(" or ", able) + ".";
        throw new Problem(
                        Code.KERNEL_REFUSED,
                        "%s cannot run %s: %s. %s"
                                .formatted(placed.device().id(), experiment.name, whyNot.get(), remedy))
                .inField("device");
    }

    private static String finding(Experiment experiment, List<Row> rows) {
        String wrong = rows.stream()
                .filter(row -> !row.verified())
                .map(Row::variant)
                .distinct()
                .collect(Collectors.joining("; "));
        return wrong.isEmpty()
                ? experiment.finding(rows)
                : "No conclusion can be drawn, because these variants gave wrong results: " + wrong + ".";
    }
}
