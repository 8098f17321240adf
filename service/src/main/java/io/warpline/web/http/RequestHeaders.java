package io.warpline.web.http;

import io.warpline.plan.JobSpec;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.tensor.Precondition;
import jakarta.servlet.http.HttpServletRequest;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpHeaders;

/** Parses the headers that control whether and when a request takes effect: conditions, Idempotency-Key and Prefer. */
public final class RequestHeaders {
    public static final String RESPOND_ASYNC = "respond-async";

    private static final Pattern ASYNC =
            Pattern.compile("(?:^|,)\\s*+" + RESPOND_ASYNC + "\\s*+(?:[,;]|$)", Pattern.CASE_INSENSITIVE);
    private static final int MAX_KEY_LENGTH = 255;

    /** A star, or a list of entity tags, in which a version may lack its quotes. */
    private static final Pattern TAGS = Pattern.compile("\\*|(?:(?:W/)?+(?:\"[^\"]*+\"|\\d++)[\\s,]*+)++");

    /** Headers that would narrow a write or put a condition on it, and that no route honours. */
    private static final List<String> NOT_HONOURED = List.of(
            HttpHeaders.RANGE, HttpHeaders.CONTENT_RANGE, HttpHeaders.IF_RANGE, HttpHeaders.IF_UNMODIFIED_SINCE);

    private RequestHeaders() {}

    public static boolean prefersAsync(HttpServletRequest request) {
        String preferences = joined(request, "Prefer");
        return preferences != null && ASYNC.matcher(preferences).find();
    }

    public static Precondition precondition(HttpServletRequest request) {
        return new Precondition(joined(request, HttpHeaders.IF_MATCH), joined(request, HttpHeaders.IF_NONE_MATCH));
    }

    /** The condition of a write. One that would be ignored is refused, since it was sent to protect data. */
    public static Precondition writeCondition(HttpServletRequest request) {
        for (String header : NOT_HONOURED) {
            if (request.getHeader(header) != null) {
                throw Problem.invalid(
                        header,
                        "%s is not supported on a write; drop it. If-Match checks a version, and PATCH /v1/tensors/{name}/rows replaces some rows."
                                .formatted(header));
            }
        }
        Precondition condition = precondition(request);
        requireTags(HttpHeaders.IF_NONE_MATCH, condition.ifNoneMatch());
        return condition;
    }

    /** A malformed If-Match matches nothing, and so stops the write. A malformed If-None-Match would let it through. */
    private static void requireTags(String field, @Nullable String tags) {
        if (tags != null && !TAGS.matcher(tags).matches()) {
            throw Problem.invalid(field, "%s is %s; give * or versions.".formatted(field, Problem.quote(tags)));
        }
    }

    /** Refuses a condition on a request that writes no stored tensor. */
    public static void requireNoCondition(HttpServletRequest request) {
        Precondition condition = writeCondition(request);
        if (!condition.equals(Precondition.NONE)) {
            String header = condition.ifMatch() == null ? HttpHeaders.IF_NONE_MATCH : HttpHeaders.IF_MATCH;
            throw Problem.invalid(
                    header,
                    header
                            + " is a condition on the tensors that a request stores, and this one stores none; drop it.");
        }
    }

    /** The job, with the request's condition on each tensor that it stores. */
    public static JobSpec withConditions(JobSpec job, HttpServletRequest request) {
        if (job.store().isEmpty()) {
            requireNoCondition(request);
            return job;
        }
        Precondition condition = writeCondition(request);
        SequencedMap<String, JobSpec.Store> clauses = new LinkedHashMap<>();
        requireWellFormedConditions(job);
        job.store().forEach((value, store) -> {
            clauses.put(
                    value,
                    new JobSpec.Store(
                            store.name(),
                            store.durable(),
                            store.ttl(),
                            either(HttpHeaders.IF_MATCH, condition.ifMatch(), store.ifMatch()),
                            either(HttpHeaders.IF_NONE_MATCH, condition.ifNoneMatch(), store.ifNoneMatch())));
        });
        return job.withStore(clauses);
    }

    /** Checks the conditions in a job's {@code store}, as those in headers are checked. */
    public static void requireWellFormedConditions(JobSpec job) {
        job.store().values().forEach(store -> requireTags("ifNoneMatch", store.ifNoneMatch()));
    }

    private static @Nullable String either(String header, @Nullable String inHeader, @Nullable String inStore) {
        if (inHeader != null && inStore != null) {
            throw Problem.invalid("store", "the condition is given both as " + header + " and in store; give it once.");
        }
        return inHeader == null ? inStore : inHeader;
    }

    /** The Idempotency-Key, without any quotes around it, or null if there is none. */
    public static @Nullable String idempotencyKey(HttpServletRequest request) {
        String given = joined(request, "Idempotency-Key");
        if (given == null) {
            return null;
        }
        boolean quoted = given.length() >= 2 && given.startsWith("\"") && given.endsWith("\"");
        String key = quoted ? given.substring(1, given.length() - 1) : given;
        if (key.isEmpty() || key.length() > MAX_KEY_LENGTH) {
            throw new Problem(
                    Code.MALFORMED_PARAMETER,
                    "the Idempotency-Key has %d characters; use 1 to %d, such as a UUID."
                            .formatted(key.length(), MAX_KEY_LENGTH));
        }
        return key;
    }

    private static @Nullable String joined(HttpServletRequest request, String name) {
        List<String> values = Collections.list(request.getHeaders(name));
        return values.isEmpty() ? null : String.join(",", values);
    }
}
