package io.warpline.store.program;

import io.warpline.plan.Program;
import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.NameFilter;
import io.warpline.store.tensor.Quota;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The SQL for programs' versions, their numbers, and the calls between them. */
final class ProgramRecords {
    /** One version's call of another. */
    record Call(String caller, long callerVersion, long calleeVersion) {}

    /** About what a row of {@code program_numbers} takes besides its name, with its index. */
    private static final int NUMBER_ROW_BYTES = 64;

    private static final String ROWS = """
            select programs.tenant, programs.name, version, created_at, bytes, added from programs
            join pieces on pieces.tenant = programs.tenant and pieces.name = programs.name || '@' || version
            join blobs on path = blob
            where programs.tenant = :tenant""";

    /** Picks a program's newest version. With an order and a limit instead, SQLite pairs each version with every piece. */
    private static final String NEWEST = " and version = (select max(version) from programs others"
            + " where others.tenant = :tenant and others.name = programs.name)";

    private ProgramRecords() {}

    /** One version, or else the newest. */
    static Optional<ProgramInfo> find(Transaction tx, String tenant, String name, OptionalLong version) {
        return tx.sql(ROWS + " and programs.name = :name" + (version.isPresent() ? " and version = :version" : NEWEST))
                .param("tenant", tenant)
                .param("name", name)
                .param("version", version.orElse(0))
                .query(ProgramRecords::info)
                .optional();
    }

    /** The newest version of each program, in the order of their names. */
    static List<ProgramInfo> list(Transaction tx, String tenant, NameFilter names, String after, int limit) {
        return tx.sql(ROWS + NEWEST + """
                         and programs.name > :after and programs.name >= :prefix and programs.name < :bound
                        and lower(programs.name) like :pattern escape '!'
                        order by programs.name limit :limit""")
                .param("tenant", tenant)
                .param("prefix", names.prefix())
                .param("bound", names.upperBound())
                .param("pattern", names.likePattern())
                .param("after", after)
                .param("limit", limit)
                .query(ProgramRecords::info)
                .list();
    }

    static List<Long> versions(Transaction tx, String tenant, String name) {
        return tx.sql("select version from programs where tenant = ? and name = ? order by version")
                .params(tenant, name)
                .query((row, number) -> row.getLong("version"))
                .list();
    }

    /** Those of {@code names} that a program of any tenant has. */
    static List<String> namesInUse(Transaction tx, Collection<String> names) {
        return tx.sql("select distinct name from programs where name in (:names)")
                .param("names", names)
                .query((row, number) -> row.getString("name"))
                .list();
    }

    /** Takes the next number for a version. The row that counts them is kept for good, so the quota counts it. */
    static long nextNumber(Transaction tx, String tenant, String name) {
        long number = tx.sql("""
                        insert into program_numbers (tenant, name, last_version) values (?, ?, 1)
                        on conflict (tenant, name) do update set last_version = program_numbers.last_version + 1
                        returning last_version""").params(tenant, name).query(Long.class).single();
        if (number == 1) {
            Quota.countRecords(tx, tenant, (long) NUMBER_ROW_BYTES + name.length());
        }
        return number;
    }

    static void add(Transaction tx, String tenant, String name, long version, long createdAt) {
        tx.sql("insert into programs (tenant, name, version, created_at) values (?, ?, ?, ?)")
                .params(tenant, name, version, createdAt)
                .update();
    }

    static void addCall(Transaction tx, String tenant, String name, long version, Program callee) {
        tx.sql("""
                        insert into program_calls (tenant, name, version, callee, callee_version)
                        values (?, ?, ?, ?, ?) on conflict do nothing""")
                .params(tenant, name, version, callee.name(), callee.version())
                .update();
    }

    /** A call of one version of a program, or else of any. */
    static Optional<Call> firstCallOf(Transaction tx, String tenant, String callee, OptionalLong version) {
        return tx.sql("select name, version, callee_version from program_calls"
                        + " where tenant = :tenant and callee = :callee"
                        + (version.isPresent() ? " and callee_version = :version" : "")
                        + " order by name, version limit 1")
                .param("tenant", tenant)
                .param("callee", callee)
                .param("version", version.orElse(0))
                .query((row, number) ->
                        new Call(row.getString("name"), row.getLong("version"), row.getLong("callee_version")))
                .optional();
    }

    static void delete(Transaction tx, String tenant, String name, long version) {
        for (String table : List.of("programs", "program_calls")) {
            tx.sql("delete from " + table + " where tenant = ? and name = ? and version = ?")
                    .params(tenant, name, version)
                    .update();
        }
    }

    private static ProgramInfo info(ResultSet row, int number) throws SQLException {
        return new ProgramInfo(
                row.getString("tenant"),
                row.getString("name"),
                row.getLong("version"),
                row.getLong("created_at"),
                row.getLong("bytes"),
                row.getLong("added"));
    }
}
