package io.warpline.store.backup;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Set;

/** Copies every record between SQLite and PostgreSQL, whose tables have the same columns. */
public final class RecordCopy {
    /** Each comes after those that it refers to. */
    public static final List<String> TABLES = List.of(
            "tenants",
            "blobs",
            "tensors",
            "column_names",
            "pieces",
            "programs",
            "program_calls",
            "program_numbers",
            "jobs",
            "pins",
            "idempotency_keys",
            "scheduled_tasks",
            "job_dependencies",
            "webhook_messages",
            "daily_usage");

    /** SQLite holds these as numbers. */
    private static final Set<String> BOOLEANS = Set.of("durable", "picked");

    private static final int BATCH = 1000;

    private RecordCopy() {}

    /** Both are in transactions, which the caller ends. */
    static void run(Connection from, Connection to) throws SQLException {
        for (String table : TABLES) {
            try (Statement query = from.createStatement()) {
                query.setFetchSize(BATCH);
                try (ResultSet rows = query.executeQuery("select * from " + table)) {
                    insert(rows, table, to);
                }
            }
        }
    }

    private static void insert(ResultSet rows, String table, Connection to) throws SQLException {
        List<String> columns = new ArrayList<>();
        while (columns.size() < rows.getMetaData().getColumnCount()) {
            columns.add(rows.getMetaData().getColumnName(columns.size() + 1));
        }
        String marks = String.join(", ", Collections.nCopies(columns.size(), "?"));
        try (PreparedStatement insert = to.prepareStatement(
                "insert into %s (%s) values (%s)".formatted(table, String.join(", ", columns), marks))) {
            for (long count = 1; rows.next(); count++) {
                for (int at = 1; at <= columns.size(); at++) {
                    insert.setObject(
                            at, BOOLEANS.contains(columns.get(at - 1)) ? rows.getBoolean(at) : rows.getObject(at));
                }
                insert.addBatch();
                if (count % BATCH == 0) {
                    insert.executeBatch();
                }
            }
            insert.executeBatch();
        }
    }
}
