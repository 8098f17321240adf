package io.warpline.store.tensor;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blobs;
import io.warpline.store.db.Database;
import io.warpline.store.db.Transaction;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The most that one tenant may keep: its tensors and programs, its jobs' requests and outputs, the old versions that its
 * jobs still read, its writes under way, and the records of its jobs and idempotency keys.
 *
 * @param scratch has the scratch tensors, which the database does not know; null until the store has taken the quota on
 */
public record Quota(long bytes, @Nullable ScratchStore scratch) {
    public static final Quota NONE = new Quota(Long.MAX_VALUE);

    /** About what the rows that name a blob take, with their indexes. */
    static final int BLOB_RECORD_BYTES = 512;

    private static final String SUM = "select coalesce(sum(bytes + " + BLOB_RECORD_BYTES + "), 0)";

    public Quota(long bytes) {
        this(bytes, null);
    }

    /** The same limit, with these scratch tensors counted against it. */
    public Quota counting(ScratchStore tensors) {
        return equals(NONE) ? this : new Quota(bytes, tensors);
    }

    /** Adds to the bytes of a tenant's records, or takes from them. They are counted even where there is no quota. */
    public static void countRecords(Transaction tx, String tenant, long change) {
        tx.sql("""
                        insert into tenants (tenant, last_tick, open_jobs, record_bytes) values (?, 0, 0, ?)
                        on conflict (tenant) do update set record_bytes = tenants.record_bytes + excluded.record_bytes""").params(tenant, change).update();
    }

    /** The check that refuses a new blob which would not fit. */
    public Blobs.Admission admission(String tenant) {
        return (tx, blobBytes) -> require(tx, tenant, blobBytes, () -> 0);
    }

    /** As {@link #admission}, for blobs that will together replace whole tensors, and so may use those tensors' room. */
    Blobs.Admission admissionReplacing(Database database, String tenant, Set<String> names) {
        if (names.size() == 1) {
            return (tx, blobBytes) -> require(tx, tenant, blobBytes, () -> roomOf(tx, tenant, names));
        }
        // The room of several tensors is added up once, and not again for each blob.
        long credit = names.isEmpty() || equals(NONE) ? 0 : database.read(tx -> roomOf(tx, tenant, names));
        return (tx, blobBytes) -> require(tx, tenant, blobBytes, () -> credit);
    }

    private void require(Transaction tx, String tenant, long blobBytes, LongSupplier credit) {
        if (equals(NONE)) {
            return;
        }
        tx.lockTenant(tenant);
        long held = sum(tx, "from blobs where tenant = ? and state <> 'dead'", tenant)
                + recordBytes(tx, tenant)
                + (scratch == null ? 0 : scratch.heldBy(tenant) + scratch.stagedBy(tenant))
                - credit.getAsLong();
        if (tx.isShared()) {
            held -= awaitingSweep(tx, tenant);
        }
        requireRoom(tx, tenant, blobBytes + BLOB_RECORD_BYTES, held);
    }

    /** Refuses a write to scratch tensors that would not fit. It already counts for {@code more} as one that is under way. */
    void requireRoomForScratch(Database database, String tenant, long more, Set<String> replaced) {
        if (scratch == null) {
            return;
        }
        database.read(tx -> {
            long inScratch = scratch.heldBy(tenant) + scratch.stagedBy(tenant) - more;
            long pending = sum(tx, "from blobs where tenant = ? and state <> 'dead' and state = 'pending'", tenant);
            long credit = replaced.isEmpty() ? 0 : roomOf(tx, tenant, replaced);
            requireRoom(tx, tenant, more, heldBy(tx, tenant) + pending + inScratch - credit);
            return true;
        });
    }

    private void requireRoom(Transaction tx, String tenant, long more, long held) {
        if (more > bytes - held) {
            throw full(
                    tx,
                    tenant,
                    "this needs %s beside the %s that you hold".formatted(Problem.bytes(more), Problem.bytes(held)));
        }
    }

    /** Refuses a transaction that has added records, if what it leaves would not fit. Call it after all its changes. */
    public void requireRoomForRecords(Transaction tx, String tenant) {
        if (equals(NONE)) {
            return;
        }
        tx.lockTenant(tenant);
        long kept = heldBy(tx, tenant) + (scratch == null ? 0 : scratch.heldBy(tenant));
        if (kept > bytes) {
            throw full(tx, tenant, "with this you would hold " + Problem.bytes(kept));
        }
    }

    /** What a tenant keeps, without its scratch tensors and its writes that are under way. */
    public static long heldBy(Transaction tx, String tenant) {
        // The first condition on the state is that of the index.
        return sum(tx, "from blobs where tenant = ? and state <> 'dead' and state = 'live'", tenant)
                - awaitingSweep(tx, tenant)
                + recordBytes(tx, tenant);
    }

    public static Map<String, Long> heldByEach(Transaction tx) {
        return tenants(tx).stream().collect(Collectors.toMap(tenant -> tenant, tenant -> heldBy(tx, tenant)));
    }

    /** The tenants that keep anything. */
    public static List<String> tenants(Transaction tx) {
        return tx.sql("""
                        select tenant from tenants t where record_bytes > 0
                            or exists (select 1 from blobs where tenant = t.tenant and state <> 'dead')""").query((row, number) -> row.getString(1)).list();
    }

    /** What the current versions of some of a tenant's tensors count for. */
    private long roomOf(Transaction tx, String tenant, Set<String> names) {
        long inScratch = scratch == null ? 0 : scratch.roomOf(tenant, names);
        return inScratch
                + tx.sql(SUM + " from pieces join blobs on path = blob"
                                + " where pieces.tenant = :tenant and name in (:names) and retired is null")
                        .param("tenant", tenant)
                        .param("names", names)
                        .query(Long.class)
                        .single();
    }

    private Problem full(Transaction tx, String tenant, String fault) {
        long records = recordBytes(tx, tenant);
        return new Problem(
                Code.QUOTA_FULL,
                "%s, and your quota is %s; delete tensors, programs or jobs, and retry.%s"
                        .formatted(
                                fault,
                                Problem.bytes(bytes),
                                records == 0
                                        ? ""
                                        : " Records take %s of that; those of jobs and of idempotency keys last a day."
                                                .formatted(Problem.bytes(records))));
    }

    private static long recordBytes(Transaction tx, String tenant) {
        return tx.sql("select record_bytes from tenants where tenant = ?")
                .param(tenant)
                .query(Long.class)
                .optional()
                .orElse(0L);
    }

    /** Old versions that no job needs. A cluster keeps them for a while in case they are being read. */
    private static long awaitingSweep(Transaction tx, String tenant) {
        return sum(
                tx,
                "from pieces join blobs on path = blob where pieces.tenant = ? and retired is not null and "
                        + TensorRecords.UNPINNED,
                tenant);
    }

    private static long sum(Transaction tx, String blobs, String tenant) {
        return tx.sql(SUM + " " + blobs).param(tenant).query(Long.class).single();
    }
}
