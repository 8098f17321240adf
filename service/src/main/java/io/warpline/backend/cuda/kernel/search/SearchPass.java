package io.warpline.backend.cuda.kernel.search;

import io.warpline.backend.Bindings;
import io.warpline.backend.cuda.launch.Target;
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
    private static final long SCAN_BLOCKS_AN_SM = 4;
    private static final int QUERY_BYTES = 128;
    private static final int BAR_BYTES = 8;
    private static final int CROWDED_BYTES = 16;
    private static final int COPY_WORDS_A_QUERY = 1024;
    private static final int DIMENSION_PADDING = 256;
    private static final int PART_ALIGNMENT = 256;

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

    private final Search search;
    private final long listRoom;
    private final long listBytes;
    private final long paddedDimension;

    SearchPass(Search search, boolean screened, Target target) {
        this.search = search;
        long k = search.mostFound();
        listRoom = Math.min(2 * k, search.rows()) + 2 * THREADS;
        listBytes = listRoom * 2 * search.output().dtype().bytes();
        paddedDimension = roundUp(search.dimension(), DIMENSION_PADDING);

        int wanted = (int) Math.min(search.queryCount(), MAX_QUERIES);
        long candidateBytes = screened ? ScreenShape.of(search, wanted, target).candidateRoom() * Integer.BYTES : 0;
        long vectorBytes = 2 * paddedDimension * Double.BYTES; // about what a query's forms take together
        queries = Math.clamp(LIST_BYTES / (listBytes + candidateBytes + vectorBytes), 1, wanted);
        screen = screened ? Optional.of(ScreenShape.of(search, queries, target)) : Optional.empty();
        group = screened || queries >= GROUP / 2 ? GROUP : 1;

        long busy = SCAN_BLOCKS_AN_SM * target.multiprocessors() / groups(queries);
        long worthwhile = search.rows() / Math.max(STEP_ROWS, 4 * k); // each slice's k best must be merged
        long affordable = LIST_BYTES / (roundUp(queries, group) * listBytes);
        slices = Math.max(1, Math.min(busy, Math.min(worthwhile, affordable)));
    }

    /** What scores are summed in: the Real of search/key.cuh. */
    private static DType sumType(Search search) {
        DType corpus = search.corpus().dtype();
        return corpus.isHalf() || corpus == DType.FLOAT32 ? DType.FLOAT32 : DType.FLOAT64;
    }

    /** The rows that can be scored against this many queries before the job must have a chance to stop. */
    static long rowsAScan(Search search, long queries, Target target) {
        long rowWork = queries * Math.max(search.dimension(), STEP_ROWS);
        return (long) (target.relativeSpeed(sumType(search)) * SCAN_WORK) / rowWork;
    }

    long groups(long count) {
        return Math.ceilDiv(count, group);
    }

    /** With the empty queries that fill the last tile or group. */
    int padded(long count) {
        return (int) roundUp(count, screen.map(ScreenShape::tileQueries).orElse(group));
    }

    /** The parts of the workspace, in order. */
    private enum Part {
        QUERIES,
        SENT_VECTORS,
        VECTORS,
        BEST,
        PARTIAL,
        PANELS,
        BARS,
        ZERO_POINTS,
        CANDIDATES,
        MARKS,
        CROWDED,
        COPIES,
        END
    }

    private long bytes(Part part) {
        long padded = padded(queries);
        long screened = screen.isPresent() ? padded : 0;
        return switch (part) {
            case QUERIES -> padded * QUERY_BYTES;
            case SENT_VECTORS -> padded * paddedDimension * Double.BYTES;
            case VECTORS ->
                roundUp(padded, GROUP) * paddedDimension * sumType(search).bytes();
            case BEST -> queries * listBytes;
            case PARTIAL -> roundUp(queries, group) * slices * listBytes;
            case PANELS -> screened * paddedDimension * search.corpus().dtype().bytes();
            case BARS -> screened * 2 * BAR_BYTES;
            case ZERO_POINTS -> screened * Integer.BYTES;
            case CANDIDATES -> queries * candidateRoom() * Integer.BYTES;
            case MARKS -> screen.map(it -> it.markBytes(queries)).orElse(0L);
            case CROWDED -> CROWDED_BYTES;
            case COPIES -> screened * COPY_WORDS_A_QUERY * Integer.BYTES;
            case END -> 0;
        };
    }

    private long offset(Part part) {
        long offset = 0;
        for (Part earlier : Part.values()) {
            offset += earlier.compareTo(part) < 0 ? roundUp(bytes(earlier), PART_ALIGNMENT) : 0;
        }
        return offset;
    }

    private long candidateRoom() {
        return screen.map(ScreenShape::candidateRoom).orElse(0L);
    }

    long workspaceBytes() {
        return offset(Part.END);
    }

    /** The Pass of search/pass.cuh, for a batch of {@code count} queries. */
    long[] struct(Bindings bindings, long count) {
        long workspace = bindings.workspace().address();
        return new long[] {
            bindings.address(search.corpus()),
            search.rows(),
            search.dimension(),
            search.rowStride(),
            workspace + offset(Part.QUERIES),
            count,
            workspace + offset(Part.SENT_VECTORS),
            workspace + offset(Part.VECTORS),
            paddedDimension,
            listRoom,
            workspace + offset(Part.BEST),
            workspace + offset(Part.PARTIAL),
            slices,
            screen.map(ScreenShape::tileQueries).orElse(0),
            workspace + offset(Part.PANELS),
            workspace + offset(Part.BARS),
            workspace + offset(Part.ZERO_POINTS),
            workspace + offset(Part.CANDIDATES),
            candidateRoom(),
            workspace + offset(Part.MARKS),
            workspace + offset(Part.CROWDED),
            workspace + offset(Part.COPIES)
        };
    }

    private static long roundUp(long value, long multiple) {
        return Math.ceilDiv(value, multiple) * multiple;
    }
}
