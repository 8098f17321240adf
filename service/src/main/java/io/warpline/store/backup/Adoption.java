package io.warpline.store.backup;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.store.blob.Blob;
import io.warpline.store.cluster.Bucket;
import io.warpline.store.cluster.Cluster;
import io.warpline.store.cluster.ClusterMigration;
import io.warpline.store.cluster.OwnerMarks;
import io.warpline.store.cluster.OwnerRecord;
import io.warpline.store.cluster.Ownership;
import io.warpline.store.cluster.PostgresDatabase;
import io.warpline.store.db.Transaction;
import io.warpline.store.db.UnusableStorageException;
import io.warpline.store.tensor.PieceSweeper;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * The {@code fork} and {@code takeover} commands, which give a copied or restored database objects of its own, so that
 * it may serve. Each is one transaction, so one that was cut short changes nothing and can be run again.
 */
public final class Adoption {
    /** A takeover's mark is this far ahead, so that it is beyond any mark that the original is issuing just then. */
    private static final long TAKEOVER_MARK_GAP = 1000;

    private interface Step {
        BlobCopy.Report run(Adoption adoption) throws IOException;
    }

    private final Cluster cluster;
    private final Bucket bucket;
    private final Transaction tx;
    private final OwnerRecord record;
    private final List<Long> marks;

    private Adoption(Cluster cluster, Bucket bucket, Transaction tx) {
        this.cluster = cluster;
        this.bucket = bucket;
        this.tx = tx;
        this.record = OwnerRecord.read(tx, cluster.database().address());
        this.marks = new OwnerMarks(bucket, record.id()).list();
    }

    /** Copies the objects that the database names to keys of its own. The original is not affected. */
    public static BlobCopy.Report fork(Cluster cluster) throws IOException, SQLException {
        return run(cluster, Adoption::fork);
    }

    /** Makes the database the owner of the objects that it names. The original stops serving, and removes no more. */
    public static BlobCopy.Report takeOver(Cluster cluster) throws IOException, SQLException {
        return run(cluster, Adoption::takeOver);
    }

    private static BlobCopy.Report run(Cluster cluster, Step step) throws IOException, SQLException {
        ClusterMigration.run(cluster.database());
        try (Bucket bucket = Bucket.open(cluster.bucket());
                Connection connection = PostgresDatabase.beginLong(cluster.database())) {
            Transaction tx = new Transaction(connection, true);
            OwnerRecord.lock(tx);
            // The original may have removed their objects.
            PieceSweeper.dropOldVersions(tx::sql);
            BlobCopy.Report report = step.run(new Adoption(cluster, bucket, tx));
            connection.commit();
            return report;
        }
    }

    private BlobCopy.Report fork() throws IOException {
        findObjects();
        // The same id on each try, so that a try which was cut short leaves no objects behind.
        String id = UUID.nameUUIDFromBytes(OwnerRecord.nameOfCopy(tx).getBytes(UTF_8))
                .toString();
        String prefix = Ownership.prefixOf(id);
        BlobCopy.Report report = BlobCopy.run(tx::sql, bucket.under(record.prefix()), bucket.under(prefix));
        assign(id, prefix, 1);
        return report;
    }

    private BlobCopy.Report takeOver() {
        BlobCopy.Report report = findObjects();
        // A new, empty database has nothing to take over, and gets a prefix of its own at its first start.
        if (!record.isNew() || OwnerRecord.hasBlobs(tx)) {
            assign(record.id(), record.prefix(), marks.stream().reduce(record.issued(), Math::max) + TAKEOVER_MARK_GAP);
        }
        return report;
    }

    private void assign(String id, String prefix, long mark) {
        new OwnerMarks(bucket, id).put(mark);
        OwnerRecord.assign(tx, id, prefix, cluster.database().address(), mark);
    }

    /** Says which blobs have their objects, and refuses a bucket that has no trace of the cluster. */
    private BlobCopy.Report findObjects() {
        String folder = Blob.FOLDER + "/";
        Set<String> present = Set.copyOf(bucket.under(record.prefix()).list(folder));
        List<String> damage = new ArrayList<>();
        long blobs = 0;
        long bytes = 0;
        try (Stream<BlobCopy.Named> live = BlobCopy.live(tx::sql)) {
            for (BlobCopy.Named named : (Iterable<BlobCopy.Named>) live::iterator) {
                if (present.contains(named.blob().path().substring(folder.length()))) {
                    blobs++;
                    bytes += named.blob().bytes();
                } else {
                    damage.add("%s is damaged: its file %s is missing."
                            .formatted(named.owner(), named.blob().path()));
                }
            }
        }
        if (blobs == 0
                && !damage.isEmpty()
                && marks.isEmpty()
                && !OwnerMarks.firstReleaseClusters(bucket).contains(record.id())) {
            throw new UnusableStorageException(
                    "The bucket %s has none of this database's blobs.".formatted(cluster.bucket()),
                    "Name the bucket that the original uses, or a copy of it.");
        }
        return new BlobCopy.Report(blobs, bytes, damage);
    }
}
