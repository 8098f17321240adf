package io.warpline.executor;

import io.warpline.plan.Graph;
import io.warpline.plan.Invocation;
import io.warpline.primitive.Buffer;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Layout;
import io.warpline.primitive.Search;
import io.warpline.primitive.View;
import io.warpline.tensor.TensorSource;
import java.util.List;
import java.util.Optional;

/** A batch of waiting searches that share one pass over a corpus. No search is ever delayed to let a batch fill. */
final class Batch {
    /** With more queries a pass is bound by arithmetic, and a longer one only delays its members. */
    private static final long MAX_QUERIES = 256;

    /** Every member's lists are as long as the longest. */
    private static final long MAX_K = 1024;

    /** What goes to and from the device passes through host memory that no budget counts. */
    private static final long MAX_BYTES = 16 << 20;

    /** What the members must agree on. */
    record Key(TensorSource.Key corpus, long version, Layout layout, Search.Metric metric, Hints hints) {}

    /**
     * A job that can join a batch, because it is one search of a stored corpus and nothing else.
     *
     * @param bytes that it uploads and downloads
     */
    record Candidate(Key key, Search search, long bytes) {
        static Optional<Candidate> of(Invocation invocation) {
            Graph graph = invocation.graph();
            if (graph.instructions().size() != 1
                    || !(graph.instructions().getFirst().primitive() instanceof Search search)) {
                return Optional.empty();
            }
            TensorSource corpus = invocation.stored().get(search.corpus().buffer());
            List<Buffer> outputs = search.outputs().stream().map(View::buffer).toList();
            if (corpus == null
                    || search.mostFound() > MAX_K
                    || !graph.guards().isEmpty()
                    || !graph.results().values().stream().map(View::buffer).allMatch(outputs::contains)) {
                return Optional.empty();
            }
            Hints hints = graph.instructions().getFirst().hints();
            Key key = new Key(corpus.key(), corpus.version(), search.corpus().layout(), search.metric(), hints);
            long bytes = outputs.stream().mapToLong(Buffer::bytes).sum()
                    + graph.uploads().stream().mapToLong(Buffer::bytes).sum();
            return Optional.of(new Candidate(key, search, bytes));
        }
    }

    private final Key key;
    private long queries;
    private long bytes;

    Batch(Candidate first) {
        key = first.key;
        add(first);
    }

    boolean hasRoomFor(Candidate candidate) {
        return candidate.key.equals(key)
                && queries + candidate.search.queryCount() <= MAX_QUERIES
                && bytes + candidate.bytes <= MAX_BYTES;
    }

    void add(Candidate candidate) {
        queries += candidate.search.queryCount();
        bytes += candidate.bytes;
    }
}
