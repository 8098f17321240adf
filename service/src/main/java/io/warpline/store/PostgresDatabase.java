package io.warpline.store;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.Database.Write;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import javax.sql.DataSource;
import org.flywaydb.core.api.FlywayException;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;

/** The records of a cluster. Writes run side by side, and take row locks on what they count on. */
final class PostgresDatabase extends Database {
    /** An advisory lock, which backups share. The number spells "warpline". */
    private static final long BACKUP_LOCK = 0x776172706c696e65L;

    private static final int READERS = 6;
    private static final int WRITERS = 6;
    private static final int QUEUE_CONNECTIONS = 3;
    private static final Duration WAIT_FOR_CONNECTION = Duration.ofSeconds(5);
    private static final int MOST_TRIES = 10;

    private static final String DEADLOCK = "40P01";
    private static final String NUL_IN_TEXT = "22021";

    /** SQLSTATEs for: no connection, no resources, a shutdown, a failed disk, a standby, and the two timeouts set here. */
    private static final List<String> OUTAGES = List.of("08", "53", "57", "58", "25006", "25P03", "55P03");

    private final Cluster cluster;
    private final Outage outage = new Outage("database");

    // Apart, so that writes which wait for a lock hold up neither reads nor heartbeats.
    private final HikariDataSource readers;
    private final HikariDataSource writers;
    private final HikariDataSource queue;

    PostgresDatabase(Cluster cluster) {
        this.cluster = cluster;
        try {
            Schema.POSTGRESQL.migrate(source(cluster.database()), "database " + cluster.database());
        } catch (DataAccessException | FlywayException failure) {
            throw new UnusableStorageException(
                    "The database %s cannot be used (%s).".formatted(cluster.database(), Outage.describe(failure)),
                    "Check warpline.cluster.database.*: Warpline needs a database, or a schema, of its own.");
        }
        readers = pool("records-readers", READERS, "");
        writers = pool("records-writers", WRITERS, "");
        queue = pool("records-queue", QUEUE_CONNECTIONS, "; set synchronous_commit = off");
    }

    static PGSimpleDataSource source(Cluster.Postgres database) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setApplicationName("warpline");
        source.setTcpKeepAlive(true);
        source.setUrl(database.url());
        if (database.user() != null) {
            source.setUser(database.user());
        }
        source.setPassword(database.password());
        return source;
    }

    /** An instance that stalls in a transaction loses it, and its locks, before those who wait for them give up. */
    private HikariDataSource pool(String name, int size, String moreSettings) {
        long lease = cluster.lease().toMillis();
        PGSimpleDataSource source = source(cluster.database());
        source.setSocketTimeout(Math.toIntExact(Math.ceilDiv(lease, 1000)));
        HikariConfig config = new HikariConfig();
        config.setPoolName(name);
        config.setDataSource(source);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(1);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(WAIT_FOR_CONNECTION.toMillis());
        config.setConnectionInitSql("set idle_in_transaction_session_timeout = %d; set lock_timeout = %d%s"
                .formatted(lease / 3, 2 * lease / 3, moreSettings));
        return new HikariDataSource(config);
    }

    @Override
    public Optional<Cluster> cluster() {
        return Optional.of(cluster);
    }

    @Override
    OptionalLong edition() {
        return OptionalLong.empty();
    }

    @Override
    public DataSource dataSource() {
        return queue;
    }

    @Override
    public <T> T read(Function<Transaction, T> work) {
        return run(readers, "begin isolation level repeatable read read only", work);
    }

    /** Each statement sees all that was committed before it, so one that follows a lock sees its last holder's work. */
    @Override
    public <T> T write(Write kind, Function<Transaction, T> work) {
        String begin = "begin isolation level read committed";
        return run(writers, kind.isSynced() ? begin : begin + "; set local synchronous_commit = off", work);
    }

    private <T> T run(DataSource pool, String begin, Function<Transaction, T> work) {
        for (int tries = 1; ; tries++) {
            try {
                return runOnce(pool, begin, work);
            } catch (DataAccessException failure) {
                String state =
                        failure.getCause() instanceof SQLException cause ? String.valueOf(cause.getSQLState()) : "";
                if (state.equals(NUL_IN_TEXT)) {
                    throw new Problem(Code.MALFORMED_PARAMETER, "a name or a cursor holds a NUL character; remove it.");
                }
                if (OUTAGES.stream().anyMatch(state::startsWith)
                        || failure.getCause() instanceof SQLTransientConnectionException) {
                    throw outage.failed(failure);
                }
                if (!state.equals(DEADLOCK) || tries == MOST_TRIES) {
                    throw failure;
                }
            }
        }
    }

    private <T> T runOnce(DataSource pool, String begin, Function<Transaction, T> work) {
        Transaction transaction;
        T result;
        try (Connection connection = pool.getConnection()) {
            transaction = new Transaction(connection, true);
            result = inTransaction(connection, begin, transaction, work);
        } catch (SQLException failure) {
            throw new UncategorizedSQLException("using the records", null, failure);
        }
        outage.passed();
        transaction.committed();
        return result;
    }

    /** Holds off the removal of blobs until the connection is closed. */
    static void lockAgainstRemoval(Connection connection) throws SQLException {
        execute(connection, "select pg_advisory_lock_shared(" + BACKUP_LOCK + ")");
    }

    /** The lock need not be kept: a backup that takes it from now on finds these blobs dead, and leaves them. */
    @Override
    boolean unlessBackingUp(IoWork removal) throws IOException {
        boolean free = read(tx -> tx.sql("select pg_try_advisory_xact_lock(?)")
                .param(BACKUP_LOCK)
                .query(Boolean.class)
                .single());
        if (free) {
            removal.run();
        }
        return free;
    }

    @Override
    public boolean hasReserve() {
        return true;
    }

    /** The server sees to that. */
    @Override
    void trimLog() {}

    @Override
    public void close() {
        queue.close();
        writers.close();
        readers.close();
    }
}
