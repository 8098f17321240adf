package io.warpline.executor;

import io.warpline.plan.Graph;
import io.warpline.plan.Plan;
import io.warpline.primitive.Buffer;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Layout;
import io.warpline.primitive.Search;
import io.warpline.primitive.View;
import io.warpline.tensor.TensorSource;
import java.util.List;
import java.util.Optional;

/** A batch of waiting searches that share one pass over a corpus. No search is ever delayed to let a batch fill. */
final class Company {
    /** With more queries a pass is bound by arithmetic, and a longer one only delays its members. */
    private static final long MAX_QUERIES = 256;

    /** Every member's lists are as long as the longest. */
    private static final long MAX_K = 1024;

    /** What goes to and from the device passes through host memory that no budget counts. */
    private static final long MAX_BYTES = 16 << 20;

    /** What the members must agree on. */
    record Pass(TensorSource.Key corpus, long version, Layout layout, Search.Metric metric, Hints hints) {}

    /**
     * A job that is one search of a stored corpus and nothing else.
     *
     * @param bytes that it uploads and downloads
     */
    record Ticket(Pass pass, Search search, long bytes) {
        static Optional<Ticket> of(Plan plan) {
            Graph program = plan.graph();
            if (program.instructions().size() != 1
                    || !(program.instructions().getFirst().primitive() instanceof Search search)) {
                return Optional.empty();
            }
            TensorSource corpus = program.stored().get(search.corpus().buffer());
            List<Buffer> outputs = search.outputs().stream().map(View::buffer).toList();
            if (corpus == null
                    || search.mostFound() > MAX_K
                    || !program.guards().isEmpty()
                    || !program.results().values().stream().map(View::buffer).allMatch(outputs::contains)) {
                return Optional.empty();
            }
            Hints hints = program.instructions().getFirst().hints();
            Pass pass = new Pass(corpus.key(), corpus.version(), search.corpus().layout(), search.metric(), hints);
            long bytes = outputs.stream().mapToLong(Buffer::bytes).sum()
                    + program.uploads().keySet().stream()
                            .mapToLong(Buffer::bytes)
                            .sum();
            return Optional.of(new Ticket(pass, search, bytes));
        }
    }

    private final Pass pass;
    private long queries;
    private long bytes;

    Company(Ticket first) {
        pass = first.pass;
        add(first);
    }

    boolean hasRoomFor(Ticket ticket) {
        return ticket.pass.equals(pass)
                && queries + ticket.search.queryCount() <= MAX_QUERIES
                && bytes + ticket.bytes <= MAX_BYTES;
    }

    void add(Ticket ticket) {
        queries += ticket.search.queryCount();
        bytes += ticket.bytes;
    }
}
