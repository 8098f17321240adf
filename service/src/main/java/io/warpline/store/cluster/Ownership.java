package io.warpline.store.cluster;

import io.warpline.store.blob.Blob;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.store.db.UnusableStorageException;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Makes sure that a cluster's objects have one owner: one database, paired with one bucket. A copy of the database names
 * the same objects, and its sweep would remove them from under the original, so it is refused until a fork or takeover.
 *
 * <p>A logical copy is known by its {@linkplain OwnerRecord fingerprint}, and a copy of the server's files by its
 * address. If even that is the same, the {@link OwnerMarks} decide. The owner puts a new mark before it removes anything, so
 * a database that finds a mark which it never issued knows that another has gone on without it.
 */
public final class Ownership {
    private static final Logger LOG = LoggerFactory.getLogger(Ownership.class);

    /** The database's record and the bucket's marks, at a moment when they agreed. */
    private record Checked(OwnerRecord record, List<Long> marks) {}

    private final PostgresDatabase database;
    private final Cluster cluster;
    private final OwnerMarks marks;
    private final Bucket objects;
    private volatile long renewedAt = System.nanoTime();
    private volatile @Nullable String refusal;

    private Ownership(PostgresDatabase database, Bucket bucket) {
        this.database = database;
        this.cluster = database.cluster();
        OwnerRecord record = read();
        this.marks = new OwnerMarks(bucket, record.id());
        this.objects = bucket.under(record.prefix());
    }

    /**
     * Checks the ownership, and lets this instance use the database. A new database is paired with this bucket.
     *
     * @throws UnusableStorageException if the database is a copy, or the bucket is not its own
     */
    public static Ownership acquire(PostgresDatabase database, Bucket bucket) {
        assignIfNew(database, bucket);
        Ownership ownership = new Ownership(database, bucket);
        ownership.renew();
        // Of two first instances with different buckets, only one has had its mark confirmed.
        ownership.check();
        return ownership;
    }

    /** As {@link #acquire}, for a reader. It writes nothing. */
    public static Ownership verify(PostgresDatabase database, Bucket bucket) {
        Ownership ownership = new Ownership(database, bucket);
        ownership.check();
        return ownership;
    }

    /** The prefix of a cluster that shares no keys with any other. */
    public static String prefixOf(String id) {
        return id + "/";
    }

    private static void assignIfNew(PostgresDatabase database, Bucket bucket) {
        Cluster cluster = database.cluster();
        String address = cluster.database().address();
        OwnerRecord seen = database.unchecked(tx -> OwnerRecord.read(tx, address));
        if (!seen.isNew()) {
            return;
        }
        List<String> firstRelease = OwnerMarks.firstReleaseClusters(bucket);
        // Objects say nothing about this database if another cluster may have written them.
        List<String> objects = firstRelease.equals(List.of(seen.id())) ? bucket.list(Blob.FOLDER + "/") : List.of();
        database.unchecked(tx -> {
            tx.locking("select 1 from ownership").query().listOfRows();
            OwnerRecord record = OwnerRecord.read(tx, address);
            if (!record.isNew()) {
                return record;
            }
            if (OwnerRecord.hasBlobs(tx)) {
                requireSoleOwner(tx, record, firstRelease, cluster);
                if (!OwnerRecord.knowsAll(tx, objects)) {
                    throw notTheOwner(cluster, "is behind its bucket, which has objects that it did not write");
                }
                OwnerRecord.assign(tx, record.id(), "", address, 0);
            } else {
                String id = UUID.randomUUID().toString();
                OwnerRecord.assign(tx, id, prefixOf(id), address, 0);
            }
            return record;
        });
    }

    /** Refuses a database of 0.1.0 whose objects another database may name too. */
    private static void requireSoleOwner(Transaction tx, OwnerRecord record, List<String> clusters, Cluster cluster) {
        if (!clusters.contains(record.id())) {
            throw wrongBucket(cluster);
        }
        if (OwnerRecord.wasCopied(tx)) {
            throw notTheOwner(cluster, "is a copy, or was restored from a dump");
        }
        if (clusters.size() > 1 && OwnerRecord.wasImported(tx)) {
            throw notTheOwner(cluster, "was imported by version 0.1.0 into a bucket that another cluster has used");
        }
    }

    public Cluster cluster() {
        return cluster;
    }

    /** The part of the bucket that holds this cluster's blobs. */
    public Bucket objects() {
        return objects;
    }

    /**
     * Checks the ownership, and puts a new mark. When it returns, every copy of the database that was made before the
     * call is behind the bucket, so the objects of blobs that were dead by then may be removed.
     */
    public void renew() {
        Checked before = check();
        long mark = database.write(
                Write.FREEING, tx -> OwnerRecord.issue(tx, cluster.database().address()));
        marks.put(mark);
        if (database.write(Write.FREEING, tx -> before.record.confirm(tx, mark))) {
            marks.remove(before.marks);
        }
        renewedAt = System.nanoTime();
    }

    /** Renews once in each lease period, so that a copy soon falls behind. While refused, it tries at every call. */
    public void renewIfDue() {
        if (refusal == null
                && !database.hasRefusedTransaction()
                && System.nanoTime() - renewedAt < cluster.lease().toNanos()) {
            return;
        }
        String known = refusal;
        try {
            renew();
        } catch (UnusableStorageException refused) {
            if (!refused.fault().equals(known)) {
                LOG.error("Stored tensors and background jobs are not served. {}", refused.getMessage());
            }
        }
    }

    /** Allows this process's transactions if the database owns the bucket's objects, and blocks them if not. */
    private Checked check() {
        try {
            Checked checked = compareWithBucket();
            refusal = null;
            database.serve(marks.clusterId());
            return checked;
        } catch (UnusableStorageException refused) {
            refusal = refused.fault();
            database.serve(null);
            throw refused;
        }
    }

    private Checked compareWithBucket() {
        OwnerRecord record = read();
        if (!record.isOriginal()) {
            throw notTheOwner(cluster, "is a copy, or was restored from a dump");
        }
        if (!record.isKnownServer()) {
            throw notTheOwner(cluster, "is on another server than before, and at another address");
        }
        if (!record.id().equals(marks.clusterId())) {
            throw new UnusableStorageException(
                    "The database %s was given other objects after this instance started."
                            .formatted(cluster.database()),
                    "Restart the instance.");
        }
        // Another instance may confirm a mark, and remove the one before, while the bucket is being listed.
        while (true) {
            List<Long> found = marks.list();
            OwnerRecord after = read();
            if (after.isBehind(found)) {
                throw notTheOwner(cluster, "is behind its bucket: it has lost writes, or another database took over");
            }
            if (after.isPairedWith(found)) {
                requireFirstReleaseMark(after);
                return new Checked(after, found);
            }
            if (after.confirmed() == record.confirmed()) {
                throw wrongBucket(cluster);
            }
            record = after;
        }
    }

    /** Until it has a mark of its own, a database of 0.1.0 knows its bucket by that release's. */
    private void requireFirstReleaseMark(OwnerRecord record) {
        if (record.confirmed() == 0
                && record.prefix().isEmpty()
                && !OwnerMarks.firstReleaseClusters(marks.bucket()).contains(record.id())) {
            throw wrongBucket(cluster);
        }
    }

    private OwnerRecord read() {
        return database.unchecked(tx -> OwnerRecord.read(tx, cluster.database().address()));
    }

    private static UnusableStorageException wrongBucket(Cluster cluster) {
        return new UnusableStorageException(
                "The bucket %s is not the one that holds this database's blobs.".formatted(cluster.bucket()),
                "Name the bucket that the cluster uses. To move to a copy of it, stop every instance before you make the"
                        + " copy, or run \"warpline takeover\" with these settings.");
    }

    private static UnusableStorageException notTheOwner(Cluster cluster, String why) {
        return new UnusableStorageException(
                "The database %s %s, so another may be using its objects.".formatted(cluster.database(), why),
                "With these settings, run \"warpline fork\" to give it objects of its own, or \"warpline takeover\" if it"
                        + " replaces the original.");
    }
}
