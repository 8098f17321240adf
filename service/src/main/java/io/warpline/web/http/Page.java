package io.warpline.web.http;

import io.warpline.op.OptionType;
import io.warpline.plan.Fields;
import io.warpline.problem.Problem;
import io.warpline.store.tensor.NameFilter;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import tools.jackson.core.JsonGenerator;

/**
 * One page of a listing, as the query's {@code limit} and {@code cursor} select it.
 *
 * @param cursor the key of the last item that the client has seen
 */
public record Page(int limit, @Nullable String cursor) {
    public static final int MAX_SIZE = 1000;

    private static final int ITEM_HEAP_BYTES = 1 << 10;

    public static Page take(Fields query, int defaultLimit) {
        long limit = query.take("limit", OptionType.INTEGER).orElse((long) defaultLimit);
        if (limit < 1 || limit > MAX_SIZE) {
            throw Problem.invalid("limit", "limit is %d; use 1 to %d.".formatted(limit, MAX_SIZE));
        }
        return new Page((int) limit, takeText(query, "cursor").orElse(null));
    }

    /** Takes {@code prefix} and {@code contains}, which narrow a listing by name. */
    public static NameFilter takeNames(Fields query) {
        return new NameFilter(
                takeText(query, "prefix").orElse(""),
                takeText(query, "contains").orElse(""));
    }

    /** No name or id has a control character, and PostgreSQL fails on a query that holds a NUL. */
    private static Optional<String> takeText(Fields query, String field) {
        return query.take(field, OptionType.TEXT).map(Problem::printable);
    }

    /** The approximate heap size of the items, which are held until the client has read them. */
    public long heapBytes() {
        return (long) ITEM_HEAP_BYTES * itemsToFetch();
    }

    /** One more than the page holds, which shows whether another follows. */
    public int itemsToFetch() {
        return limit + 1;
    }

    /** Writes the items as objects, and {@code nextCursor} if there are more. */
    public <T> void write(
            String name, List<T> fetched, Function<T, String> key, Consumer<T> members, JsonGenerator json) {
        json.writeArrayPropertyStart(name);
        for (T item : fetched.subList(0, Math.min(limit, fetched.size()))) {
            json.writeStartObject();
            members.accept(item);
            json.writeEndObject();
        }
        json.writeEndArray();
        if (fetched.size() > limit) {
            json.writeStringProperty("nextCursor", key.apply(fetched.get(limit - 1)));
        }
    }
}
