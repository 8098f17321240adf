package io.warpline.store.db;

import java.util.Arrays;
import java.util.Objects;
import javax.sql.DataSource;
import org.apache.commons.io.function.Uncheck;
import org.flywaydb.core.Flyway;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import org.springframework.jdbc.core.simple.JdbcClient;

/** Migrates the database to this release's schema with Flyway, and refuses one that a later release wrote. */
public enum Schema {
    SQLITE("classpath:db/sqlite", "select count(*) from sqlite_master where name = 'flyway_schema_history'", """
            select owner.name, reference."from" from sqlite_master owner, pragma_foreign_key_list(owner.name) reference
            where owner.type = 'table' and reference."table" = 'blobs'"""),
    POSTGRESQL("classpath:db/postgresql", "select to_regclass('flyway_schema_history') is not null", """
            select conrelid::regclass::text, attname from pg_constraint, pg_attribute
            where confrelid = 'blobs'::regclass and attrelid = conrelid and attnum = conkey[1]""");

    /** The number of the last migration, which is the same for both. */
    public static final int VERSION = lastMigration();

    private final String migrations;
    private final String hasHistory;
    final String blobOwnersQuery;

    Schema(String migrations, String hasHistory, String blobOwnersQuery) {
        this.migrations = migrations;
        this.hasHistory = hasHistory;
        this.blobOwnersQuery = blobOwnersQuery;
    }

    /** The files are named as Flyway wants them, such as {@code V2__quota_index.sql}. */
    private static int lastMigration() {
        var resolver = new PathMatchingResourcePatternResolver();
        return Arrays.stream(Uncheck.get(() -> resolver.getResources("classpath:db/postgresql/V*.sql")))
                .map(file -> Objects.requireNonNull(file.getFilename()))
                .mapToInt(name -> Integer.parseInt(name.substring(1, name.indexOf("__"))))
                .max()
                .orElseThrow();
    }

    /** Applies the migrations that are missing. {@code place} names the database in messages. */
    public void migrate(DataSource source, String place) {
        if (requireKnown(JdbcClient.create(source), place) < VERSION) {
            Flyway.configure()
                    .dataSource(source)
                    .locations(migrations)
                    .failOnMissingLocations(true)
                    .load()
                    .migrate();
        }
    }

    /** The schema's version, which is 0 before the first migration. */
    public int requireKnown(JdbcClient sql, String place) {
        int found = sql.sql(hasHistory).query(Boolean.class).single()
                ? sql.sql("select coalesce(max(cast(version as integer)), 0) from flyway_schema_history where success")
                        .query(Integer.class)
                        .single()
                : 0;
        if (found > VERSION) {
            throw new UnusableStorageException(
                    "The %s was written by a newer Warpline: its schema is version %d, and this release knows up to %d."
                            .formatted(place, found, VERSION),
                    "Use the newer release, or a backup from before the upgrade.");
        }
        return found;
    }
}
