package io.warpline.store.db;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.InstantSource;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.sql.DataSource;

/** Runs transactions on the records: in SQLite for one process, or in PostgreSQL for a cluster, with the same SQL. */
public abstract class Database implements AutoCloseable {
    /** The kind of a write, which says whether it is synced, and whether it may run on a full disk. */
    public enum Write {
        /** Takes in something new: synced, and refused while the disk is full. */
        ADDING,
        /** As {@link #ADDING}, but a loss of power may undo it. */
        SCRATCH,
        /** Ends or removes something: synced, and on a full disk it uses the reserved space. */
        FREEING,
        /** As {@link #FREEING}, but a loss of power may undo it. */
        BOOKKEEPING,
        /**
         * Changes only what this process has in memory, so it runs as a read. If it finds that it must
         * {@linkplain Transaction#requireRecords change records} after all, it is run again as another kind.
         */
        MEMORY;

        public boolean isSynced() {
            return this == ADDING || this == FREEING;
        }
    }

    public record Column(String table, String name) {}

    /** Begins a transaction. */
    @FunctionalInterface
    protected interface Begin {
        void on(Connection connection) throws SQLException;
    }

    private final Schema schema;

    protected Database(Schema schema) {
        this.schema = schema;
    }

    /** Whether other instances use this database too. */
    public final boolean isShared() {
        return schema == Schema.POSTGRESQL;
    }

    /** The columns that have a foreign key to {@code blobs}. A table registers as an owner of blobs by declaring one. */
    public final List<Column> blobOwners() {
        return read(tx -> tx.sql(schema.blobOwnersQuery)
                .query((row, number) -> new Column(row.getString(1), row.getString(2)))
                .list());
    }

    /** The clock for every time that is recorded, or compared with one. A cluster's is the database server's. */
    public abstract InstantSource clock();

    /** For a library that runs its own statements, and commits if auto-commit is off. A loss of power may undo them. */
    public abstract DataSource dataSource();

    /** Runs {@code work} on the records as they are at one moment. */
    public abstract <T> T read(Function<Transaction, T> work);

    /** A number that changes with every {@link #write}. There is none during one, or if other processes write too. */
    public abstract OptionalLong generation();

    /**
     * Runs {@code work}, perhaps more than once, until one run commits. It must start no other write, and must
     * {@linkplain Transaction#lockTenant lock} what it reads and then counts on.
     */
    public final <T> T write(Write kind, Function<Transaction, T> work) {
        if (kind != Write.MEMORY) {
            return writeRecords(kind, work);
        }
        try {
            return readLatest(tx -> work.apply(tx.withoutRecords()));
        } catch (Transaction.RecordsNeeded needed) {
            return writeRecords(needed.kind, work);
        }
    }

    /**
     * As {@link #read}, but the first query sees all that was committed before it, even since {@code work} began. So work may
     * first wait for another write to end. SQLite's reads are so already.
     */
    protected <T> T readLatest(Function<Transaction, T> work) {
        return read(work);
    }

    /** As {@link #write}, for any kind but {@link Write#MEMORY}. */
    protected abstract <T> T writeRecords(Write kind, Function<Transaction, T> work);

    /** As {@link #write}, for work with no result. */
    public final void change(Write kind, Consumer<Transaction> work) {
        write(kind, transaction -> {
            work.accept(transaction);
            return transaction;
        });
    }

    /** Whether the disk's reserved space is intact, so that new data may be taken in. */
    public boolean hasReserve() {
        return true;
    }

    /** Runs a removal of dead blobs' files, unless a backup may be copying them. Returns whether it ran. */
    public abstract boolean unlessBackingUp(Runnable removal);

    /** Truncates the write-ahead log if it has grown long. A database server does that by itself. */
    public void trimLog() {}

    @Override
    public abstract void close();

    public static Problem diskFull() {
        return new Problem(
                Code.STORAGE_FULL,
                "the service's disk is full; delete tensors, programs or jobs, or make room, and retry.");
    }

    /**
     * Transactions are begun and ended in SQL. On a full disk SQLite rolls back by itself, after which the driver's own
     * {@code rollback} fails and leaves it wrong about the connection's state.
     */
    protected static <T> T inTransaction(
            Connection connection, Begin begin, Transaction transaction, Function<Transaction, T> work)
            throws SQLException {
        try {
            begin.on(connection);
            T result = work.apply(transaction);
            transaction.committing();
            execute(connection, "commit");
            return result;
        } catch (SQLException | RuntimeException | Error failure) {
            try {
                execute(connection, "rollback");
            } catch (SQLException alreadyRolledBack) {
                failure.addSuppressed(alreadyRolledBack);
            }
            transaction.rolledBack();
            throw failure;
        }
    }

    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }
}
