package io.warpline.backend.cuda.kernel.search;

import io.warpline.backend.Bindings;
import io.warpline.backend.cuda.launch.Struct;
import io.warpline.backend.cuda.launch.Target;
import io.warpline.backend.cuda.launch.WorkspaceLayout;
import io.warpline.backend.cuda.launch.WorkspaceLayout.Region;
import io.warpline.primitive.Search;
import io.warpline.tensor.DType;
import java.util.Optional;

/** The sizes and the workspace of one pass over the corpus, which serves a batch of a search's queries. */
final class SearchPass {
    static final int THREADS = 256;

    /** The rows that a block of search_scan scores at a time. */
    static final int STEP_ROWS = 128;

    private static final int MAX_QUERIES = 1024;
    private static final int GROUP = 8;
    private static final long SCAN_BLOCKS_PER_SM = 4;
    private static final int QUERY_BYTES = 128;
    private static final int THRESHOLD_BYTES = 8;
    private static final int CROWDED_BYTES = 16;
    private static final int COPY_WORDS_PER_QUERY = 1024;
    private static final int DIMENSION_PADDING = 256;

    /** What the queries' own lists may take, and likewise the slices'. One query's can take more if its k is large. */
    private static final long LIST_BYTES = 128 << 20;

    /** The multiply-adds in one launch of a scan: about a tenth of a second on an H100. */
    private static final double SCAN_WORK = 0x1p40;

    /** The most queries in the batch. */
    final int queries;

    /** The queries that a block of search_scan serves. */
    final int group;

    final long slices;
    final Optional<ScreenShape> screen;

    final WorkspaceLayout workspace = new WorkspaceLayout();

    private final Search search;
    private final long listCapacity;
    private final long paddedDimension;
    private final long candidateCapacity;

    // The regions of the workspace. search/pass.cuh says what each holds.
    private final Region records;
    private final Region sentVectors;
    private final Region vectors;
    private final Region best;
    private final Region partial;
    private final Region panels;
    private final Region thresholds;
    private final Region zeroPoints;
    private final Region candidates;
    private final Region marks;
    private final Region crowded;
    private final Region copies;

    SearchPass(Search search, boolean screened, Target target) {
        this.search = search;
        long k = search.mostFound();
        listCapacity = Math.min(2 * k, search.rows()) + 2 * THREADS;
        long listBytes = listCapacity * 2 * search.output().dtype().bytes();
        paddedDimension = roundUp(search.dimension(), DIMENSION_PADDING);

        int wanted = (int) Math.min(search.queryCount(), MAX_QUERIES);
        long candidateBytes = screened ? ScreenShape.of(search, wanted, target).candidateCapacity() * Integer.BYTES : 0;
        long vectorBytes = 2 * paddedDimension * Double.BYTES; // about what a query's forms take together
        queries = Math.clamp(LIST_BYTES / (listBytes + candidateBytes + vectorBytes), 1, wanted);
        screen = screened ? Optional.of(ScreenShape.of(search, queries, target)) : Optional.empty();
        group = screened || queries >= GROUP / 2 ? GROUP : 1;

        long busy = SCAN_BLOCKS_PER_SM * target.multiprocessors() / groups(queries);
        long worthwhile = search.rows() / Math.max(STEP_ROWS, 4 * k); // each slice's k best must be merged
        long affordable = LIST_BYTES / (roundUp(queries, group) * listBytes);
        slices = Math.max(1, Math.min(busy, Math.min(worthwhile, affordable)));

        long padded = padded(queries);
        long screenedQueries = screened ? padded : 0;
        candidateCapacity = screen.map(ScreenShape::candidateCapacity).orElse(0L);
        records = workspace.take(padded * QUERY_BYTES);
        sentVectors = workspace.take(padded * paddedDimension * Double.BYTES);
        vectors = workspace.take(
                roundUp(padded, GROUP) * paddedDimension * sumType(search).bytes());
        best = workspace.take(queries * listBytes);
        partial = workspace.take(roundUp(queries, group) * slices * listBytes);
        panels = workspace.take(
                screenedQueries * paddedDimension * search.corpus().dtype().bytes());
        thresholds = workspace.take(screenedQueries * 2 * THRESHOLD_BYTES);
        zeroPoints = workspace.take(screenedQueries * Integer.BYTES);
        candidates = workspace.take(queries * candidateCapacity * Integer.BYTES);
        marks = workspace.take(screen.map(it -> it.markBytes(queries)).orElse(0L));
        crowded = workspace.take(CROWDED_BYTES);
        copies = workspace.take(screenedQueries * COPY_WORDS_PER_QUERY * Integer.BYTES);
    }

    /** What scores are summed in: the Real of search/key.cuh. */
    private static DType sumType(Search search) {
        DType corpus = search.corpus().dtype();
        return corpus.isHalf() || corpus == DType.FLOAT32 ? DType.FLOAT32 : DType.FLOAT64;
    }

    /** The rows that can be scored against this many queries before the job must have a chance to stop. */
    static long rowsPerScan(Search search, long queries, Target target) {
        long rowWork = queries * Math.max(search.dimension(), STEP_ROWS);
        return (long) (target.relativeSpeed(sumType(search)) * SCAN_WORK) / rowWork;
    }

    /** The blocks of a scan for this many queries. */
    long scanBlocks(long count) {
        return groups(count) * slices;
    }

    private long groups(long count) {
        return Math.ceilDiv(count, group);
    }

    /** With the empty queries that fill the last tile or group. */
    int padded(long count) {
        return (int) roundUp(count, screen.map(ScreenShape::tileQueries).orElse(group));
    }

    /** The {@code Pass} of search/pass.cuh, for a batch of {@code count} queries. */
    Struct struct(Bindings bindings, long count) {
        return Struct.EMPTY
                .pointer("corpus", bindings.address(search.corpus()))
                .int64("rows", search.rows())
                .int64("dimension", search.dimension())
                .int64("row_stride", search.rowStride())
                .pointer("queries", records.address(bindings))
                .int64("query_count", count)
                .pointer("sent_vectors", sentVectors.address(bindings))
                .pointer("vectors", vectors.address(bindings))
                .int64("padded_dimension", paddedDimension)
                .int64("list_capacity", listCapacity)
                .pointer("best", best.address(bindings))
                .pointer("partial", partial.address(bindings))
                .int64("slices", slices)
                .int64("tile_queries", screen.map(ScreenShape::tileQueries).orElse(0))
                .pointer("panels", panels.address(bindings))
                .pointer("thresholds", thresholds.address(bindings))
                .pointer("zero_points", zeroPoints.address(bindings))
                .pointer("candidates", candidates.address(bindings))
                .int64("candidate_capacity", candidateCapacity)
                .pointer("marks", marks.address(bindings))
                .pointer("crowded", crowded.address(bindings))
                .pointer("copies", copies.address(bindings));
    }

    private static long roundUp(long value, long multiple) {
        return Math.ceilDiv(value, multiple) * multiple;
    }
}
