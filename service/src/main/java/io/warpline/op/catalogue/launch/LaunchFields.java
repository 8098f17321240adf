package io.warpline.op.catalogue.launch;

import io.warpline.op.OpCall;
import io.warpline.op.Option;
import io.warpline.op.OptionType;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.user.LaunchOptions;
import io.warpline.primitive.user.LaunchOptions.Check;
import io.warpline.problem.Problem;
import java.util.List;
import java.util.Optional;

/** The fields that say how a kernel is launched, checked against what any GPU allows. A card checks its own limits later. */
final class LaunchFields {
    private static final int DEFAULT_BLOCK = 256;
    private static final int MAX_REPEATS = 1000;

    /** The largest cluster that some card takes. */
    private static final int MAX_CLUSTER_BLOCKS = 16;

    static final Option<List<Size>> THREADS = Option.optional(
            "threads",
            Size.LIST,
            "In place of grid: the threads that the grid must cover along x, or along x, y and z.");
    static final Option<List<Size>> GRID = Option.optional("grid", Size.LIST, "Blocks along x, or along x, y and z.");
    static final Option<List<Size>> BLOCK =
            Option.optional("block", Size.LIST, "Threads a block along x, or along x, y and z; 256 by default.");
    static final Option<List<Size>> CLUSTER =
            Option.optional("cluster", Size.LIST, "Blocks a cluster; 1 by default. Needs compute capability 9.0.");
    static final Option<Size> SHARED_BYTES =
            Option.optional("sharedBytes", Size.ONE, "Dynamic shared memory a block; none by default.");
    static final Option<Long> REPEATS = Option.optional(
            "repeats", OptionType.INTEGER, "Times this many launches, each from the same inputs; 1,000 at most.");
    static final Option<Check> CHECK = Option.optional(
            "check", OptionType.choice(Check.class), "Runs the kernel under this tool of compute-sanitizer.");

    private LaunchFields() {}

    static LaunchOptions read(OpCall call, LaunchOp.Site site) {
        Dim3 block = GridLimits.block(sizes(call, BLOCK, site).orElse(List.of((long) DEFAULT_BLOCK)));
        Dim3 cluster = GridLimits.cluster(sizes(call, CLUSTER, site).orElse(List.of(1L)), MAX_CLUSTER_BLOCKS);
        Dim3 grid = grid(call, site, block, cluster);
        GridLimits.requireDivides(cluster, grid);

        long shared = Problem.blaming(
                SHARED_BYTES.name(),
                () -> call.find(SHARED_BYTES)
                        .map(size -> size.in(site.extents()))
                        .orElse(0L));
        if (shared < 0 || shared > Integer.MAX_VALUE) {
            throw Problem.invalid(
                    SHARED_BYTES.name(),
                    "sharedBytes is %d; give 0 or more, up to the card's limit.".formatted(shared));
        }
        Optional<Long> repeats = call.find(REPEATS);
        if (repeats.filter(count -> count < 1 || count > MAX_REPEATS).isPresent()) {
            throw Problem.invalid(REPEATS.name(), "repeats is %d; use 1 to %d.".formatted(repeats.get(), MAX_REPEATS));
        }
        if (repeats.isPresent() && call.find(CHECK).isPresent()) {
            throw Problem.invalid(
                    REPEATS.name(), "a kernel's time under check says nothing of its speed; drop repeats or check.");
        }
        return new LaunchOptions(
                grid,
                block,
                cluster,
                (int) shared,
                repeats.map(Long::intValue).orElse(null),
                call.find(CHECK).orElse(null));
    }

    private static Dim3 grid(OpCall call, LaunchOp.Site site, Dim3 block, Dim3 cluster) {
        Optional<List<Long>> grid = sizes(call, GRID, site);
        Optional<List<Long>> threads = sizes(call, THREADS, site);
        if (grid.isPresent() && threads.isPresent()) {
            throw Problem.invalid("threads", "threads works out the grid; give one of them, not both.");
        }
        if (threads.isPresent()) {
            return GridLimits.covering(threads.get(), block, cluster);
        }
        if (grid.isEmpty() && !site.dryRun()) {
            throw Problem.invalid(
                    "grid", "the launch has no size; give grid, or threads for a grid that covers so many.");
        }
        return grid.map(GridLimits::grid).orElse(cluster);
    }

    private static Optional<List<Long>> sizes(OpCall call, Option<List<Size>> option, LaunchOp.Site site) {
        return Problem.blaming(
                option.name(),
                () -> call.find(option)
                        .map(sizes -> sizes.stream()
                                .map(size -> size.in(site.extents()))
                                .toList()));
    }
}
