package io.warpline.store.db;

import io.warpline.store.db.Database.Write;
import java.sql.Connection;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.jdbc.datasource.SingleConnectionDataSource;

/** One database transaction. It runs statements, takes locks, and defers side effects until it has ended. */
public final class Transaction {
    /** Ends a write of the kind {@link Write#MEMORY}, so that it is run again as one that may change records. */
    static final class RecordsNeeded extends RuntimeException {
        private static final long serialVersionUID = 1;

        final Write kind;

        RecordsNeeded(Write kind) {
            super(null, null, false, false);
            this.kind = kind;
        }
    }

    private final JdbcClient client;
    private final boolean shared;
    private final Set<String> lockedTenants = new HashSet<>();
    private final List<Runnable> afterCommit = new ArrayList<>();
    private final List<Runnable> afterRollback = new ArrayList<>();
    private boolean writesRecords = true;
    private boolean commitSent;

    public Transaction(Connection connection, boolean shared) {
        this.shared = shared;
        client = JdbcClient.create(new SingleConnectionDataSource(connection, true));
    }

    public JdbcClient.StatementSpec sql(String statement) {
        return client.sql(statement);
    }

    Transaction withoutRecords() {
        writesRecords = false;
        return this;
    }

    /** False in a write of the kind {@link Write#MEMORY}. */
    public boolean writesRecords() {
        return writesRecords;
    }

    /** In a write of the kind {@link Write#MEMORY}, undoes the work so far, and has it run again as {@code kind}. */
    public void requireRecords(Write kind) {
        if (!writesRecords) {
            throw new RecordsNeeded(kind);
        }
    }

    /** Runs a query that gives one boolean. */
    public boolean isTrue(String query, Object... params) {
        return sql(query).params(params).query(Boolean.class).single();
    }

    /** Whether other processes use these records. If not, writes take turns, and need no locks. */
    public boolean isShared() {
        return shared;
    }

    /**
     * Waits for the other writes to a tenant's tensors, pins and counts, and holds off later ones until this one ends.
     * Lock jobs before their tenants, and several tenants in the order of their names.
     */
    public void lockTenant(String tenant) {
        if (shared && writesRecords && lockedTenants.add(tenant)) {
            // The condition is never met, so a row that exists is locked and not written.
            sql("""
                    insert into tenants (tenant, last_tick, open_jobs) values (?, 0, 0)
                    on conflict (tenant) do update set last_tick = 0 where false""").param(tenant).update();
        }
    }

    /** A query whose rows nobody else can change until this write ends. */
    public JdbcClient.StatementSpec locking(String query) {
        return sql(shared ? query + " for update" : query);
    }

    /** A transaction may be tried again or rolled back, so any effect outside the records goes here. */
    public void afterCommit(Runnable effect) {
        afterCommit.add(effect);
    }

    /** Undoes what the transaction took outside the records. */
    public void afterRollback(Runnable undo) {
        afterRollback.add(undo);
    }

    void committing() {
        commitSent = true;
    }

    /** After a failure, whether the records may have changed all the same: a server's reply to the commit can be lost. */
    public boolean mayHaveCommitted() {
        return shared && writesRecords && commitSent;
    }

    void rolledBack() {
        afterRollback.forEach(Runnable::run);
    }

    public void committed() {
        afterCommit.forEach(Runnable::run);
    }
}
