package io.warpline.store.folder;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Schema;
import io.warpline.store.db.Transaction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import javax.sql.DataSource;
import org.springframework.core.NestedExceptionUtils;
import org.springframework.jdbc.UncategorizedSQLException;
import org.sqlite.SQLiteConfig;
import org.sqlite.SQLiteDataSource;
import org.sqlite.SQLiteErrorCode;

/** The database of a data folder. Writes take turns on one connection, and reads run concurrently with them. */
public final class SqliteDatabase extends Database {
    private static final int READERS = 8;
    private static final long MAX_LOG_BYTES = 64 << 20;
    private static final Duration BUSY_TIMEOUT = Duration.ofSeconds(60);

    private final DataFolder folder;
    private final DiskReserve reserve;
    private final HikariDataSource writer;
    private final HikariDataSource readers;
    /** Counts the start and the end of each write, so it is odd during one. */
    private final AtomicLong generation = new AtomicLong();

    public SqliteDatabase(DataFolder folder, DiskReserve reserve) {
        super(Schema.SQLITE);
        this.folder = folder;
        this.reserve = reserve;
        Schema.SQLITE.migrate(source(folder.database()), folder.toString());
        this.writer = pool("records-writer", 1);
        this.readers = pool("records-readers", READERS);
    }

    public static DataSource source(Path file) {
        SQLiteConfig config = new SQLiteConfig();
        config.setJournalMode(SQLiteConfig.JournalMode.WAL);
        config.setSynchronous(SQLiteConfig.SynchronousMode.FULL);
        config.setTempStore(SQLiteConfig.TempStore.MEMORY);
        config.setBusyTimeout((int) BUSY_TIMEOUT.toMillis());
        config.setGetGeneratedKeys(false);
        config.enforceForeignKeys(true);
        SQLiteDataSource source = new SQLiteDataSource(config);
        // As a URI, so that a '?' in the folder's name is not read as the start of the options.
        source.setUrl("jdbc:sqlite:" + file.toUri());
        return source;
    }

    private HikariDataSource pool(String name, int size) {
        HikariConfig config = new HikariConfig();
        config.setPoolName(name);
        config.setDataSource(source(folder.database()));
        config.setMaximumPoolSize(size);
        config.setConnectionTimeout(BUSY_TIMEOUT.toMillis());
        // When its last connection closes, SQLite removes its log and index, and may find no room to make them again.
        config.setMaxLifetime(0);
        return new HikariDataSource(config);
    }

    @Override
    public InstantSource clock() {
        return InstantSource.system();
    }

    @Override
    public DataSource dataSource() {
        return writer;
    }

    @Override
    public <T> T read(Function<Transaction, T> work) {
        Transaction transaction;
        T result;
        try (Connection connection = readers.getConnection()) {
            transaction = new Transaction(connection, false);
            result = inTransaction(connection, on -> execute(on, "begin"), transaction, work);
        } catch (SQLException failure) {
            throw new UncategorizedSQLException("reading the records", null, failure);
        }
        transaction.committed();
        return result;
    }

    @Override
    public OptionalLong generation() {
        long now = generation.get();
        return now % 2 == 0 ? OptionalLong.of(now) : OptionalLong.empty();
    }

    @Override
    protected <T> T writeRecords(Write kind, Function<Transaction, T> work) {
        boolean adding = kind == Write.ADDING || kind == Write.SCRATCH;
        if (adding && !reserve.refill()) {
            throw Database.diskFull();
        }
        while (true) {
            try {
                return commit(kind.isSynced(), work);
            } catch (RuntimeException failure) {
                if (!isDiskFull(failure)) {
                    throw failure;
                }
                if (adding || !reserve.release()) {
                    throw Database.diskFull();
                }
            }
        }
    }

    private <T> T commit(boolean synced, Function<Transaction, T> work) {
        Transaction transaction;
        T result;
        try (Connection connection = writer.getConnection()) {
            transaction = new Transaction(connection, false);
            execute(connection, synced ? "pragma synchronous = full" : "pragma synchronous = normal");
            generation.incrementAndGet();
            try {
                result = inTransaction(connection, on -> execute(on, "begin immediate"), transaction, work);
            } finally {
                generation.incrementAndGet();
            }
        } catch (SQLException failure) {
            throw new UncategorizedSQLException("writing the records", null, failure);
        }
        transaction.committed();
        return result;
    }

    private boolean isDiskFull(RuntimeException failure) {
        return NestedExceptionUtils.getRootCause(failure) instanceof SQLException cause
                && (cause.getErrorCode() == SQLiteErrorCode.SQLITE_FULL.code
                        || (cause.getErrorCode() == SQLiteErrorCode.SQLITE_IOERR.code && folder.isNearlyFull()));
    }

    /** SQLite reuses its log only at a moment with no readers. A busy service may have none, so this forces one. */
    @Override
    public void trimLog() {
        if (folder.log().toFile().length() > MAX_LOG_BYTES) {
            try (Connection connection = writer.getConnection()) {
                execute(connection, "pragma wal_checkpoint(truncate)");
            } catch (SQLException failure) {
                throw new UncategorizedSQLException("trimming the records' log", null, failure);
            }
        }
    }

    @Override
    public boolean unlessBackingUp(Runnable removal) {
        try (FileChannel lock = folder.tryLockForRemoval().orElse(null)) {
            if (lock != null) {
                removal.run();
            }
            return lock != null;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public boolean hasReserve() {
        return reserve.refill();
    }

    @Override
    public void close() {
        readers.close();
        writer.close();
    }
}
