package io.warpline.store.cluster;

import io.warpline.store.db.Schema;
import io.warpline.store.db.UnusableStorageException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.flywaydb.core.api.FlywayException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.dao.DataAccessException;

/**
 * Migrates a cluster's database while instances of the last release go on using it. Their calls queue behind a
 * migration that waits for a lock, so db/postgresql/beforeEachMigrate.sql makes it give up soon, and it is tried again.
 */
public final class ClusterMigration {
    private static final Logger LOG = LoggerFactory.getLogger(ClusterMigration.class);
    private static final int MAX_TRIES = 20;
    private static final Duration PAUSE = Duration.ofSeconds(2);

    /** The SQLSTATEs of a lock that was not granted in time, and of a deadlock. */
    private static final Set<String> BUSY = Set.of("55P03", "40P01");

    private ClusterMigration() {}

    public static void run(Cluster.Postgres database) {
        for (int tries = 1; ; tries++) {
            try {
                Schema.POSTGRESQL.migrate(PostgresDatabase.source(database), "database " + database);
                return;
            } catch (DataAccessException | FlywayException failure) {
                if (!isBusy(failure)) {
                    throw new UnusableStorageException(
                            "The database %s cannot be used (%s)."
                                    .formatted(database, OutageReporter.describe(failure)),
                            "Check warpline.cluster.database.*: Warpline needs a primary with a database, or a schema, that its user owns.");
                }
                if (tries == MAX_TRIES) {
                    throw new UnusableStorageException(
                            "The database %s can't be migrated, since a long transaction holds its tables."
                                    .formatted(database),
                            "Start again when it has ended. It may be a backup or a dump.");
                }
                LOG.warn("The migration waits for another transaction, such as a backup, to end.");
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        }
    }

    private static boolean isBusy(Exception failure) {
        return ExceptionUtils.stream(failure)
                .anyMatch(
                        cause -> cause instanceof SQLException sql && BUSY.contains(String.valueOf(sql.getSQLState())));
    }
}
