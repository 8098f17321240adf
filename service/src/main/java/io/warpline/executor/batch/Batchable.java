package io.warpline.executor.batch;

import io.warpline.plan.Invocation;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A job that can share a pass with others of its tenant that wait for the same device. */
public interface Batchable {
    /** The most bytes that a batch's members upload and download. Larger copies would gain nothing from being joined. */
    long MAX_BYTES = 16 << 20;

    /** What the members of a batch must agree on. */
    Record key();

    /** The fraction of a batch that this job fills. A batch has room until its members' shares add up to 1. */
    double share();

    /**
     * Makes one ordinary job of several. It holds copies of their data, so a member can leave while it runs.
     *
     * @param members jobs with this one's key
     */
    Merged merge(List<Batchable> members, HostAllocator memory);

    /** The job that does a batch's work. */
    interface Merged {
        Invocation invocation();

        /** Copies one member's part of the merged job's results to that member's own. */
        void split(Map<String, HostTensor> results, int member, Map<String, HostTensor> into);

        /** The steps that a member's reply gives for the kernels, unless they are those of the merged job. */
        default Optional<List<String>> stepIds(int member) {
            return Optional.empty();
        }
    }
}
