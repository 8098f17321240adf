package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import org.jspecify.annotations.Nullable;

/**
 * The most that one tenant may keep on the disk: its tensors, its jobs' requests and outputs, the old versions that its
 * jobs still read, and its writes under way.
 */
public record Quota(long bytes) {
    public static final Quota NONE = new Quota(Long.MAX_VALUE);

    /**
     * Refuses a new blob that would not fit. Call it in the transaction that records the blob, so that writes which
     * come together are counted together.
     *
     * @param replaced the tensor that the blob will replace whole, whose room it may count on
     * @param credit the room of further tensors that will be replaced with it
     */
    void require(Transaction tx, String tenant, long more, @Nullable String replaced, long credit) {
        if (equals(NONE)) {
            return;
        }
        tx.lockTenant(tenant);
        long held = tx.sql("""
                        select (select coalesce(sum(bytes), 0) from blobs where tenant = :tenant and state <> 'dead')
                            - (select coalesce(sum(bytes), 0) from pieces join blobs on path = blob
                               where pieces.tenant = :tenant and name = :name and retired is null)""")
                .param("tenant", tenant)
                .param("name", replaced == null ? "" : replaced)
                .query(Long.class)
                .single();
        held -= credit;
        if (tx.isShared()) {
            held -= inGrace(tx, tenant);
        }
        if (more > bytes - held) {
            throw new Problem(
                    Code.QUOTA_FULL,
                    "this needs %s beside the %s that you hold, and your quota is %s; delete tensors or jobs, and retry."
                            .formatted(Problem.bytes(more), Problem.bytes(held), Problem.bytes(bytes)));
        }
    }

    /** A cluster keeps old versions for a while in case they are being read, which is not the tenant's doing. */
    private static long inGrace(Transaction tx, String tenant) {
        return tx.sql("""
                        select coalesce(sum(bytes), 0) from pieces join blobs on path = blob
                        where pieces.tenant = ? and retired is not null and\s""" + Records.UNPINNED).param(tenant).query(Long.class).single();
    }
}
