package io.warpline.store.backup;

import io.warpline.store.blob.Blob;
import io.warpline.store.blob.BlobFiles;
import io.warpline.store.cluster.Bucket;
import io.warpline.store.cluster.Cluster;
import io.warpline.store.cluster.Ownership;
import io.warpline.store.cluster.PostgresDatabase;
import io.warpline.store.db.Schema;
import io.warpline.store.db.UnusableStorageException;
import io.warpline.store.folder.BlobFolder;
import io.warpline.store.folder.DataFolder;
import io.warpline.store.folder.PrivateFiles;
import io.warpline.store.folder.SqliteDatabase;
import io.warpline.store.tensor.PieceSweeper;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.DriverManagerDataSource;

/**
 * Copies a data folder or a cluster, even one in use, into a new data folder. A lock holds off the sweep, the database
 * is copied in one transaction, and then each blob that it refers to. The database file is renamed into place last, so
 * an unfinished copy cannot be taken for a whole one.
 */
public final class Backup {
    private final DataFolder copy;
    private final Path records;

    private Backup(Path target) throws IOException {
        copy = new DataFolder(target);
        try (Stream<Path> entries = Files.list(copy.root())) {
            if (entries.anyMatch(entry -> !entry.endsWith("lost+found"))) {
                throw new UnusableStorageException(copy.root() + " is not empty.", "Name a new or empty folder.");
            }
        }
        copy.makePrivate();
        records = copy.root().resolve("warpline.db.partial");
        PrivateFiles.createIfMissing(records);
        PrivateFiles.createFolders(copy.root().resolve(Blob.FOLDER));
    }

    /** Throws {@link UnusableStorageException} if there is nothing to copy, or the target is not empty. */
    public static BlobCopy.Report take(Path data, Path target) throws IOException {
        DataFolder source = DataFolder.existing(data, "Name its folder with --warpline.data-dir.");
        Backup backup = new Backup(target);
        try (FileChannel _ = source.lockAgainstRemoval()) {
            JdbcClient live = JdbcClient.create(SqliteDatabase.source(source.database()));
            Schema.SQLITE.requireKnown(live, source.toString());
            live.sql("vacuum into ?").param(backup.records.toString()).update();
            return backup.finish(new BlobFolder(source));
        }
    }

    /** As {@link #take(Path, Path)}. It writes nothing to the cluster. */
    public static BlobCopy.Report take(Cluster cluster, Path target) throws IOException, SQLException {
        DataSource source = PostgresDatabase.source(cluster.database());
        if (Schema.POSTGRESQL.requireKnown(JdbcClient.create(source), "database " + cluster.database())
                < Schema.VERSION) {
            throw new UnusableStorageException(
                    "The database %s has no records of this release of Warpline.".formatted(cluster.database()),
                    "Check warpline.cluster.database.url, and use the release that the cluster runs.");
        }
        try (Bucket bucket = Bucket.open(cluster.bucket());
                Connection lock = PostgresDatabase.beginLong(cluster.database())) {
            Bucket objects;
            try (PostgresDatabase database = new PostgresDatabase(cluster)) {
                objects = Ownership.verify(database, bucket).objects();
            }
            Backup backup = new Backup(target);
            // The records are read on another connection, since their moment must come after the lock is granted.
            PostgresDatabase.lockAgainstRemoval(lock);
            try (Connection live = source.getConnection()) {
                backup.copyRecords(live);
            }
            return backup.finish(objects);
        }
    }

    private void copyRecords(Connection live) throws SQLException {
        DataSource file = SqliteDatabase.source(records);
        Schema.SQLITE.migrate(file, copy.toString());
        try (Connection to = file.getConnection()) {
            live.setTransactionIsolation(Connection.TRANSACTION_REPEATABLE_READ);
            live.setAutoCommit(false);
            to.setAutoCommit(false);
            RecordCopy.run(live, to);
            to.commit();
            live.commit();
        }
    }

    private BlobCopy.Report finish(BlobFiles from) throws IOException {
        PieceSweeper.dropOldVersions(
                JdbcClient.create(new DriverManagerDataSource("jdbc:sqlite:" + records.toUri()))::sql);
        BlobCopy.Report report = BlobCopy.run(records, from, new BlobFolder(copy));
        DataFolder.sync(records);
        Files.move(records, copy.database(), StandardCopyOption.ATOMIC_MOVE);
        DataFolder.sync(copy.root());
        return report;
    }
}
