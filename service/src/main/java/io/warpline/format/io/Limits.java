package io.warpline.format.io;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;

/**
 * The size limits on a request's body and on its reply.
 *
 * @param bodySize bytes in a body, after inflation
 * @param jsonBodySize bytes of JSON in a body, after inflation
 * @param jsonReplyElements elements in all the tensors of one JSON reply
 * @param rank axes of a tensor
 */
public record Limits(long bodySize, long jsonBodySize, long jsonReplyElements, int rank) {
    public static final Limits DEFAULT = new Limits(8L << 30, 256L << 20, 16L << 20, 8);

    /** For what the service wrote itself, perhaps under other limits. */
    public static final Limits NONE = new Limits(Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE, 64);

    /** Refuses a body that is known to hold {@code bytes} or more, if that is too many. */
    public void requireBodySize(long bytes) {
        if (bytes > bodySize) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the body holds at least %s and the limit is %s; send less, or raise warpline.limits.body-size."
                            .formatted(Problem.bytes(bytes), Problem.bytes(bodySize)));
        }
    }

    public void requireJsonSize(long bytes) {
        if (bytes > jsonBodySize) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the body holds at least %s of JSON and the limit is %s; send large tensors as .npy or safetensors."
                            .formatted(Problem.bytes(bytes), Problem.bytes(jsonBodySize)));
        }
    }

    public void requireRank(int axes) {
        if (axes > rank) {
            throw new Problem(
                    Code.TOO_LARGE,
                    "the tensor has at least %d axes and the limit is %d; merge some of them.".formatted(axes, rank));
        }
    }
}
