package io.warpline.backend.cuda.kernel.search;

import io.warpline.backend.Bindings;
import io.warpline.primitive.Search;
import io.warpline.primitive.Search.Ask;
import io.warpline.primitive.View;
import java.util.ArrayList;
import java.util.List;

/** The queries that one pass over the corpus serves. They come, in order, from one or several of the search's asks. */
record SearchBatch(List<Part> parts, int queries) {
    /** As in search_prepare.cu, which takes them as a parameter. */
    static final int PARTS_A_LAUNCH = 32;

    private static final int PART_MEMBERS = 12;

    /** {@code count} queries of an ask from its query {@code from}, which is the batch's query {@code at}. */
    record Part(Ask ask, long from, int count, int at) {}

    /** Up to {@code most} of the search's queries, from {@code first}. */
    static SearchBatch of(Search search, long first, int most) {
        List<Part> parts = new ArrayList<>();
        int queries = 0;
        long skipped = first;
        for (Ask ask : search.asks()) {
            int count = Math.clamp(ask.count() - skipped, 0, most - queries);
            if (count > 0) {
                parts.add(new Part(ask, skipped, count, queries));
            }
            queries += count;
            skipped = Math.max(0, skipped - ask.count());
        }
        return new SearchBatch(parts, queries);
    }

    boolean hasOneFilter() {
        return parts.stream().map(part -> part.ask.filter()).distinct().count() == 1;
    }

    /** The Asks of search_prepare.cu. */
    static long[] struct(List<Part> parts, Bindings bindings) {
        long[] struct = new long[PARTS_A_LAUNCH * PART_MEMBERS];
        int filled = 0;
        for (Part part : parts) {
            Ask ask = part.ask;
            long[] search = {
                part.at,
                part.count,
                row(ask.queries(), part.from, bindings),
                typeCode(ask.queries()),
                ask.k(),
                row(ask.scores(), part.from, bindings),
                row(ask.indices(), part.from, bindings)
            };
            long[] filter = ask.filter().map(it -> struct(it, bindings)).orElse(new long[0]);
            System.arraycopy(search, 0, struct, filled, search.length);
            System.arraycopy(filter, 0, struct, filled + search.length, filter.length);
            filled += PART_MEMBERS;
        }
        return struct;
    }

    private static long[] struct(Search.Filter filter, Bindings bindings) {
        return new long[] {
            bindings.address(filter.labels()),
            typeCode(filter.labels()),
            filter.labels().shape().size(),
            bindings.address(filter.allowed()),
            filter.allowed().shape().size()
        };
    }

    private static long row(View matrix, long row, Bindings bindings) {
        return bindings.address(matrix)
                + row * matrix.shape().extent(1) * matrix.dtype().bytes();
    }

    /** The Type of search/filter.cuh. */
    private static int typeCode(View view) {
        return switch (view.dtype()) {
            case BOOL, UINT8 -> 0;
            case INT8 -> 1;
            case INT16 -> 2;
            case UINT16 -> 3;
            case INT32 -> 4;
            case UINT32 -> 5;
            case INT64 -> 6;
            case UINT64 -> 7;
            case FLOAT16 -> 8;
            case BFLOAT16 -> 9;
            case FLOAT32 -> 10;
            case FLOAT64 -> 11;
        };
    }
}
