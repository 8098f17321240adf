package io.warpline.store.backup;

import io.warpline.store.Storage;
import io.warpline.store.cluster.Cluster;
import io.warpline.store.cluster.PostgresDatabase;
import io.warpline.store.db.Database;
import io.warpline.store.db.Transaction;
import io.warpline.store.db.UnusableStorageException;
import io.warpline.store.folder.DataFolder;
import io.warpline.store.folder.SqliteDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.InstantSource;
import java.util.function.UnaryOperator;

/**
 * Copies a data folder into a cluster that holds nothing yet: first the blobs, then all the records in one transaction.
 * So one that was cut short shows nothing, and can be run again. The blobs go under the new cluster's own prefix.
 */
public final class Import {
    private Import() {}

    /** Throws {@link UnusableStorageException} if the folder is missing or in use, or the cluster is not empty. */
    public static BlobCopy.Report run(Path data, Cluster cluster) throws IOException, SQLException {
        DataFolder folder = DataFolder.existing(data, "Name the folder that has warpline.db.");
        try (Storage from = Storage.open(data, InstantSource.system(), _ -> {}, UnaryOperator.identity());
                Storage to = Storage.join(cluster, _ -> {})) {
            to.database().read(tx -> requireEmpty(tx, cluster));
            from.sweep();
            BlobCopy.Report report = BlobCopy.run(folder.database(), from.files(), to.files());
            copyRecords(folder, cluster);
            return report;
        }
    }

    private static void copyRecords(DataFolder folder, Cluster cluster) throws SQLException {
        try (Connection from = SqliteDatabase.source(folder.database()).getConnection();
                Connection to = PostgresDatabase.beginLong(cluster.database())) {
            Database.execute(to, "lock table tenants, blobs in exclusive mode");
            requireEmpty(new Transaction(to, true), cluster);
            RecordCopy.run(from, to);
            Database.execute(to, "analyze " + String.join(", ", RecordCopy.TABLES));
            to.commit();
        }
    }

    private static Transaction requireEmpty(Transaction tx, Cluster cluster) {
        if (tx.isTrue("select exists (select 1 from tenants) or exists (select 1 from blobs)")) {
            throw new UnusableStorageException(
                    "The database %s has already been written to, and an import merges nothing."
                            .formatted(cluster.database()),
                    "Import into a new database.");
        }
        return tx;
    }
}
