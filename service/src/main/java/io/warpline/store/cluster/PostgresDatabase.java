package io.warpline.store.cluster;

import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Schema;
import io.warpline.store.db.Transaction;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.time.InstantSource;
import java.time.OffsetDateTime;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;
import org.postgresql.ds.PGSimpleDataSource;
import org.springframework.dao.DataAccessException;
import org.springframework.jdbc.UncategorizedSQLException;
import org.springframework.jdbc.datasource.DelegatingDataSource;

/**
 * The database of a cluster. Writes run concurrently, and lock the rows that they depend on. Every setting is made in
 * the transaction that needs it, since behind a pooler a session's settings reach other clients.
 */
public final class PostgresDatabase extends Database {
    /** An advisory lock, which backups share. The number spells "warpline". */
    private static final long BACKUP_LOCK = 0x776172706c696e65L;

    private static final int READERS = 6;
    private static final int WRITERS = 6;
    private static final int QUEUE_CONNECTIONS = 3;
    private static final Duration WAIT_FOR_CONNECTION = Duration.ofSeconds(5);
    private static final int MAX_TRIES = 10;

    private static final String DEADLOCK = "40P01";
    private static final String NUL_IN_TEXT = "22021";
    private static final String STANDBY = "25006";

    /**
     * SQLSTATEs for: no connection, no resources, a shutdown, a failed disk, a standby, the two timeouts set here, and
     * a table that a restore has dropped.
     */
    private static final List<String> OUTAGES = List.of("08", "53", "57", "58", STANDBY, "25P03", "55P03", "42P01");

    private static final String READ = "begin isolation level repeatable read read only";

    /** Each statement sees all that was committed before it, so one that follows a lock sees its last holder's work. */
    private static final String WRITE = "begin isolation level read committed";

    private static final String SYNCED = "set local synchronous_commit = on";
    private static final String UNSYNCED = "set local synchronous_commit = off";

    private final Cluster cluster;
    private final OutageReporter outage = new OutageReporter("database");
    private final DatabaseClock clock = new DatabaseClock();

    /** An instance that stalls in a transaction loses it, and its locks, before those who wait for them give up. */
    private final String timeouts;

    private volatile @Nullable String servedId;
    private volatile boolean refusedTransaction;

    // The pools are separate, so that writes which wait for a lock hold up neither reads nor heartbeats.
    private final HikariDataSource readers;
    private final HikariDataSource writers;
    private final HikariDataSource queue;

    /** It refuses every read and write until {@link Ownership} has told it to {@link #serve}. */
    public PostgresDatabase(Cluster cluster) {
        super(Schema.POSTGRESQL);
        this.cluster = cluster;
        ClusterMigration.run(cluster.database());
        long lease = cluster.lease().toMillis();
        timeouts = "set local idle_in_transaction_session_timeout = " + lease / 3 + "; set local lock_timeout = "
                + 2 * lease / 3;
        readers = pool("records-readers", READERS, source(cluster.database()));
        writers = pool("records-writers", WRITERS, source(cluster.database()));
        // db-scheduler's queries are "select *". Prepared on the server, they would fail once a migration added a
        // column.
        PGSimpleDataSource unprepared = source(cluster.database());
        unprepared.setPrepareThreshold(0);
        queue = pool("records-queue", QUEUE_CONNECTIONS, unprepared);
    }

    public static PGSimpleDataSource source(Cluster.Postgres database) {
        PGSimpleDataSource source = new PGSimpleDataSource();
        source.setApplicationName("warpline");
        source.setTcpKeepAlive(true);
        source.setTargetServerType("primary");
        source.setUrl(database.url());
        if (database.user() != null) {
            source.setUser(database.user());
        }
        source.setPassword(database.password());
        return source;
    }

    /** A connection for a command, in a synced transaction that may stay open for as long as objects take to copy. */
    public static Connection beginLong(Cluster.Postgres database) throws SQLException {
        return begin(source(database).getConnection(), "set local idle_in_transaction_session_timeout = 0; " + SYNCED);
    }

    private static Connection begin(Connection connection, String settings) throws SQLException {
        try {
            connection.setAutoCommit(false);
            execute(connection, settings);
            return connection;
        } catch (SQLException failure) {
            connection.close();
            throw failure;
        }
    }

    private HikariDataSource pool(String name, int size, PGSimpleDataSource source) {
        long lease = cluster.lease().toMillis();
        source.setSocketTimeout(Math.toIntExact(Math.ceilDiv(lease, 1000)));
        HikariConfig config = new HikariConfig();
        config.setPoolName(name);
        config.setDataSource(source);
        config.setMaximumPoolSize(size);
        config.setMinimumIdle(1);
        config.setInitializationFailTimeout(-1);
        config.setConnectionTimeout(WAIT_FOR_CONNECTION.toMillis());
        return new HikariDataSource(config);
    }

    Cluster cluster() {
        return cluster;
    }

    @Override
    public OptionalLong generation() {
        return OptionalLong.empty();
    }

    @Override
    public InstantSource clock() {
        return clock;
    }

    @Override
    public DataSource dataSource() {
        return new DelegatingDataSource(queue) {
            @Override
            public Connection getConnection() throws SQLException {
                return begin(queue.getConnection(), timeouts + "; " + UNSYNCED);
            }
        };
    }

    /** Allows transactions for as long as the database is this cluster's original, and not a copy. Null blocks them. */
    void serve(@Nullable String clusterId) {
        servedId = clusterId;
        refusedTransaction = false;
    }

    /** Whether a read or write has been refused since the last call of {@link #serve}. */
    boolean hasRefusedTransaction() {
        return refusedTransaction;
    }

    @Override
    public <T> T read(Function<Transaction, T> work) {
        return runIfServed(readers, READ, work);
    }

    /** A repeatable read would have its snapshot from the query that opens it. */
    @Override
    protected <T> T readLatest(Function<Transaction, T> work) {
        return runIfServed(readers, WRITE + " read only", work);
    }

    @Override
    protected <T> T writeRecords(Write kind, Function<Transaction, T> work) {
        return runIfServed(writers, WRITE + "; " + (kind.isSynced() ? SYNCED : UNSYNCED), work);
    }

    /** A synced write that skips the ownership check. {@link Ownership} uses it to make that check. */
    <T> T unchecked(Function<Transaction, T> work) {
        return run(writers, connection -> open(connection, WRITE + "; " + SYNCED), work);
    }

    private <T> T runIfServed(DataSource pool, String begin, Function<Transaction, T> work) {
        T result = run(pool, connection -> requireServed(open(connection, begin)), work);
        outage.succeeded();
        return result;
    }

    /** Begins a transaction and reads the clock, in one round trip. Gives the cluster's id, or null in a copy. */
    private @Nullable String open(Connection connection, String begin) throws SQLException {
        try (PreparedStatement statements = connection.prepareStatement(begin + "; " + timeouts
                + "; select clock_timestamp(), " + OwnerRecord.ID_IF_ORIGINAL + ", pg_is_in_recovery()")) {
            boolean hasRows = statements.execute();
            while (!hasRows) {
                hasRows = statements.getMoreResults();
            }
            ResultSet row = statements.getResultSet();
            row.next();
            if (row.getBoolean(3)) {
                throw new SQLException("the server has become a standby, whose data may be stale", STANDBY);
            }
            clock.set(row.getObject(1, OffsetDateTime.class).toInstant());
            return row.getString(2);
        }
    }

    private void requireServed(@Nullable String foundId) {
        if (foundId == null || !foundId.equals(servedId)) {
            refusedTransaction = true;
            throw outage.failed(new IllegalStateException("it does not own the bucket's objects"));
        }
    }

    private <T> T run(DataSource pool, Begin begin, Function<Transaction, T> work) {
        for (int tries = 1; ; tries++) {
            try {
                return runOnce(pool, begin, work);
            } catch (DataAccessException failure) {
                String state =
                        failure.getCause() instanceof SQLException cause ? String.valueOf(cause.getSQLState()) : "";
                if (state.equals(NUL_IN_TEXT)) {
                    throw new Problem(Code.MALFORMED_PARAMETER, "a name or a cursor holds a NUL character; remove it.");
                }
                if (state.equals(STANDBY)) {
                    // After a failover the pools still reach the old primary. New connections look for the new one.
                    Stream.of(readers, writers, queue)
                            .forEach(each -> each.getHikariPoolMXBean().softEvictConnections());
                }
                if (OUTAGES.stream().anyMatch(state::startsWith)
                        || failure.getCause() instanceof SQLTransientConnectionException) {
                    throw outage.failed(failure);
                }
                if (!state.equals(DEADLOCK) || tries == MAX_TRIES) {
                    throw failure;
                }
            }
        }
    }

    private <T> T runOnce(DataSource pool, Begin begin, Function<Transaction, T> work) {
        Transaction transaction;
        T result;
        try (Connection connection = pool.getConnection()) {
            transaction = new Transaction(connection, true);
            result = inTransaction(connection, begin, transaction, work);
        } catch (SQLException failure) {
            throw new UncategorizedSQLException("using the records", null, failure);
        }
        transaction.committed();
        return result;
    }

    /** Holds off the removal of blobs until the connection's transaction ends. */
    public static void lockAgainstRemoval(Connection connection) throws SQLException {
        execute(connection, "select pg_advisory_xact_lock_shared(" + BACKUP_LOCK + ")");
    }

    /** The lock need not be kept: a backup that takes it from now on finds these blobs dead, and leaves them. */
    @Override
    public boolean unlessBackingUp(Runnable removal) {
        boolean free = read(tx -> tx.isTrue("select pg_try_advisory_xact_lock(?)", BACKUP_LOCK));
        if (free) {
            removal.run();
        }
        return free;
    }

    @Override
    public void close() {
        queue.close();
        writers.close();
        readers.close();
    }
}
