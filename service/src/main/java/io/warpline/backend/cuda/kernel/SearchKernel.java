package io.warpline.backend.cuda.kernel;

import io.warpline.backend.Bindings;
import io.warpline.backend.Kernel;
import io.warpline.backend.cuda.compile.Defines;
import io.warpline.backend.cuda.compile.Program;
import io.warpline.backend.cuda.driver.Arguments;
import io.warpline.backend.cuda.driver.TensorMap;
import io.warpline.backend.cuda.driver.Version;
import io.warpline.backend.cuda.kernel.ScreenShape.Round;
import io.warpline.primitive.Dim3;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Search;
import io.warpline.tensor.DType;
import java.lang.foreign.MemorySegment;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Launches the kernels of search/. Whether or not a screen runs first, the exact scan runs last and answers every query
 * that is still open, so the host never has to wait for the screen's result.
 */
final class SearchKernel implements CudaKernel {
    static final String SCREEN = "search_screen";
    static final String SCAN = "search_scan";

    private static final int MAX_ALIGNMENT = 16;

    private static final Set<DType> SCREENED_TYPES =
            Set.of(DType.INT8, DType.UINT8, DType.FLOAT16, DType.BFLOAT16, DType.FLOAT32);

    /** Past this, the screen's allowance for rounding rules out too little, and a product of bytes overflows int32. */
    private static final int MAX_SCREENED_DIMENSION = 1 << 15;

    /** Below this many multiply-adds, the scan is over before the screen's rounds have been launched. */
    private static final double MIN_SCREENED_WORK = 1 << 26;

    /** With fewer, most rows would pass the screen. */
    private static final long MIN_SCREENED_ROWS_FOR_EACH_FOUND = 16;

    /** search_copies reads k slots for a row, and its table holds few entries of more. */
    private static final int MAX_K_FOR_COPIES = 4096;

    private static final long COPIES_BLOCKS_AN_SM = 4;

    private final Search search;
    private final Target target;
    private final SearchPass pass;
    private final Program prepare;
    private final Program refine;
    private final Program copies;
    private final Program rescan;
    private final Program scan;
    private final Program merge;
    private final Optional<Program> screen;

    SearchKernel(Search search, Hints hints, Target target) {
        this.search = search;
        this.target = target;
        boolean screened = screens(hints);
        int threads = screened ? ScreenShape.THREADS : SearchPass.THREADS;
        Refusals.blockAmong(screened ? SCREEN : SCAN, hints, List.of(threads), threads);

        pass = new SearchPass(search, screened, target);
        prepare = program("search_prepare", Map.of());
        refine = program("search_refine", Map.of());
        copies = program("search_copies", Map.of());
        rescan = program("search_rescan", Map.of("GROUP", pass.group));
        scan = program(SCAN, Map.of("GROUP", pass.group));
        merge = program("search_merge", Map.of());
        screen = pass.screen.map(shape -> new Program(
                "search",
                SCREEN,
                defines(Map.of("TILE_QUERIES", shape.tileQueries(), "CLUSTER", 1)),
                ScreenShape.THREADS,
                shape.sharedBytes()));
    }

    private boolean screens(Hints hints) {
        Optional<String> whyNot = whyNotScreened();
        if (hints.kernel() == null) {
            return whyNot.isEmpty()
                    && search.queryCount() > 1 // the scan serves one at the speed of memory, and has no rounds
                    && search.work() >= MIN_SCREENED_WORK
                    && search.rows() >= MIN_SCREENED_ROWS_FOR_EACH_FOUND * search.mostFound();
        }
        if (SCREEN.equals(hints.kernel()) && whyNot.isPresent()) {
            throw Refusals.kernel(
                    "the kernel %s %s; use %s, or leave kernel out.".formatted(SCREEN, whyNot.get(), SCAN));
        }
        return SCREEN.equals(hints.kernel());
    }

    private Optional<String> whyNotScreened() {
        DType type = search.corpus().dtype();
        if (!target.computeCapability().equals(new Version(9, 0))) {
            return Optional.of("needs compute capability 9.0, and this GPU has " + target.computeCapability());
        }
        if (!SCREENED_TYPES.contains(type)) {
            return Optional.of("takes a corpus of int8, uint8, float16, bfloat16 or float32, not " + type);
        }
        if (search.dimension() > MAX_SCREENED_DIMENSION) {
            return Optional.of(
                    "takes rows of up to %d values, not %d".formatted(MAX_SCREENED_DIMENSION, search.dimension()));
        }
        return Optional.empty();
    }

    private Program program(String name, Map<String, Object> own) {
        return new Program("search", name, defines(own), SearchPass.THREADS);
    }

    private Defines defines(Map<String, Object> own) {
        Map<String, Object> all = new HashMap<>(own);
        all.put("CORPUS", search.corpus().dtype());
        all.put("METRIC", search.metric().name());
        all.put("ALIGNMENT", alignment());
        return new Defines(all);
    }

    private long alignment() {
        long elements = search.corpus().layout().offset() | search.dimension() | search.rowStride();
        return Long.lowestOneBit(elements * search.corpus().dtype().bytes() | MAX_ALIGNMENT);
    }

    @Override
    public String name() {
        return screen.isPresent() ? SCREEN : SCAN;
    }

    @Override
    public Optional<Kernel.Geometry> geometry() {
        long blocks = pass.screen
                .map(shape -> shape.blocks(shape.rounds().getLast(), pass.queries, target))
                .orElse(pass.groups(pass.queries) * pass.slices);
        return Optional.of(new Kernel.Geometry(
                Dim3.of((int) blocks), Dim3.of(screen.orElse(scan).threads())));
    }

    @Override
    public long workspaceBytes() {
        return pass.workspaceBytes();
    }

    @Override
    public List<Program> programs() {
        return screen.map(it -> List.of(prepare, it, copies, rescan, refine, scan, merge))
                .orElse(List.of(prepare, scan, merge));
    }

    @Override
    public CudaKernel run(Launcher launcher, Bindings bindings) {
        for (long first = 0; first < search.queryCount(); first += pass.queries) {
            if (first > 0) {
                Pieces.pause(launcher, bindings);
            }
            SearchBatch batch = SearchBatch.of(search, first, pass.queries);
            long[] struct = pass.struct(bindings, batch.queries());
            prepare(launcher, bindings, batch, struct);
            pass.screen.ifPresent(shape -> screen(launcher, bindings, batch, struct, shape));
            scan(launcher, bindings, batch, struct);
        }
        return this;
    }

    private void prepare(Launcher launcher, Bindings bindings, SearchBatch batch, long[] struct) {
        List<SearchBatch.Part> parts = batch.parts();
        for (int from = 0; from < parts.size(); from += SearchBatch.PARTS_A_LAUNCH) {
            int to = Math.min(from + SearchBatch.PARTS_A_LAUNCH, parts.size());
            int firstQuery = parts.get(from).at();
            int endQuery = to < parts.size() ? parts.get(to).at() : pass.padded(batch.queries());
            launcher.launch(
                    prepare,
                    endQuery - firstQuery,
                    launcher.arguments()
                            .struct(struct)
                            .struct(SearchBatch.struct(parts.subList(from, to), bindings))
                            .int32(to - from)
                            .int32(firstQuery));
        }
    }

    private void screen(Launcher launcher, Bindings bindings, SearchBatch batch, long[] struct, ScreenShape shape) {
        List<Round> rounds = shape.rounds();
        launcher.launch(refine, batch.queries(), arguments(launcher, struct, rounds.getFirst()));
        for (Round round : rounds.subList(1, rounds.size())) {
            for (Round piece : shape.pieces(round)) {
                if (piece.skipped() > 0) {
                    Pieces.pause(launcher, bindings);
                }
                launcher.launch(
                        screen.orElseThrow(),
                        shape.blocks(piece, batch.queries(), target),
                        corpusMap(launcher, bindings)
                                .struct(struct)
                                .struct(piece.struct())
                                .int32(batch.hasOneFilter() ? 0 : 1));
                scoreWhatPassed(launcher, batch, struct, piece);
            }
        }
    }

    /** Arguments that start with the corpus's map, which the screen reads only if the rows are aligned. */
    private Arguments corpusMap(Launcher launcher, Bindings bindings) {
        Arguments arguments = launcher.arguments();
        MemorySegment map = arguments.reserve(TensorMap.BYTES, TensorMap.BYTES);
        if (alignment() == MAX_ALIGNMENT) {
            int bytes = search.corpus().dtype().bytes();
            TensorMap corpus = new TensorMap(
                    bindings.address(search.corpus()),
                    search.rows(),
                    search.dimension() * bytes,
                    search.rowStride() * bytes,
                    ScreenShape.TILE_ROWS);
            launcher.encode(corpus, map);
        }
        return arguments;
    }

    /** The first two kernels end at once unless the screen has found a group of queries crowded. */
    private void scoreWhatPassed(Launcher launcher, SearchBatch batch, long[] struct, Round piece) {
        if (batch.hasOneFilter() && search.mostFound() <= MAX_K_FOR_COPIES) {
            long blocks = Math.min(
                    Math.ceilDiv(piece.tiles() * ScreenShape.TILE_ROWS, SearchPass.THREADS),
                    COPIES_BLOCKS_AN_SM * target.multiprocessors());
            launcher.launch(copies, blocks, arguments(launcher, struct, piece).int32(search.mostFound()));
        }
        launcher.launch(rescan, pass.groups(batch.queries()) * pass.slices, arguments(launcher, struct, piece));
        launcher.launch(refine, batch.queries(), arguments(launcher, struct, piece));
    }

    private static Arguments arguments(Launcher launcher, long[] struct, Round round) {
        return launcher.arguments().struct(struct).struct(round.struct());
    }

    private void scan(Launcher launcher, Bindings bindings, SearchBatch batch, long[] struct) {
        long rowsALaunch =
                Math.max(SearchPass.rowsAScan(search, batch.queries(), target), pass.slices * SearchPass.STEP_ROWS);
        for (long first = 0; first < search.rows(); first += rowsALaunch) {
            if (first > 0) {
                Pieces.pause(launcher, bindings);
            }
            launcher.launch(
                    scan,
                    pass.groups(batch.queries()) * pass.slices,
                    launcher.arguments()
                            .struct(struct)
                            .int64(first)
                            .int64(Math.min(first + rowsALaunch, search.rows())));
            launcher.launch(
                    merge, batch.queries(), launcher.arguments().struct(struct).int32(pass.group));
        }
    }
}
