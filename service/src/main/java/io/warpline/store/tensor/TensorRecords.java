package io.warpline.store.tensor;

import static java.util.stream.Collectors.joining;

import io.warpline.store.blob.Blob;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.DType;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Gatherers;

/** The SQL for tensors, their pieces and their pins. */
public final class TensorRecords {
    /** All that is needed to read one version of a tensor. A pin stores this. */
    record Version(TensorSource.Key key, TensorType type, long version, long baseVersion, long tick) {}

    /** A condition on a retired row of {@code pieces}: no job reads it. */
    public static final String UNPINNED = """
            not exists (select 1 from pins where pins.tenant = pieces.tenant and pins.name = pieces.name
                        and pins.tick >= pieces.added and pins.tick < pieces.retired)""";

    /** The columns are named, since a cached plan of {@code select *} fails once a newer instance has added one. */
    private static final String TENSORS =
            "select tenant, name, dtype, shape, version, base_version, durable, updated_at, expires_at from tensors ";

    private static final int NAMES_PER_QUERY = 1024;

    private TensorRecords() {}

    /**
     * Advances the tenant's logical clock, whose ticks number its versions. The clock keeps up with the time in
     * microseconds, so that no version is used again after a restore, or after a loss of power undoes a scratch write.
     */
    static long tick(Transaction tx, String tenant, Instant now) {
        return tick(tx, tenant, earliestTick(now));
    }

    /** As the other, to no less than {@code least}. */
    static long tick(Transaction tx, String tenant, long least) {
        return tx.sql("""
                        insert into tenants (tenant, last_tick, open_jobs) values (:tenant, :now, 0)
                        on conflict (tenant) do update
                        set last_tick = case when tenants.last_tick < :now then :now else tenants.last_tick + 1 end
                        returning last_tick""")
                .param("tenant", tenant)
                .param("now", least)
                .query(Long.class)
                .single();
    }

    /** No tick that is taken at this time, or later, is lower. */
    static long earliestTick(Instant time) {
        return Math.max(1, ChronoUnit.MICROS.between(Instant.EPOCH, time));
    }

    static long lastTick(Transaction tx, String tenant) {
        return tx.sql("select last_tick from tenants where tenant = ?")
                .param(tenant)
                .query(Long.class)
                .optional()
                .orElse(0L);
    }

    static Optional<TensorInfo> find(Transaction tx, TensorSource.Key key, Instant now) {
        return tx.sql(TENSORS + "where tenant = ? and name = ?")
                .params(key.tenant(), key.name())
                .query(TensorRecords::info)
                .optional()
                .filter(info -> !info.hasExpired(now));
    }

    /** Those of {@code names} that have a record, expired or not. */
    static List<TensorInfo> findAll(Transaction tx, String tenant, Set<String> names) {
        return names.stream()
                .gather(Gatherers.windowFixed(NAMES_PER_QUERY))
                .flatMap(some -> tx
                        .sql(TENSORS + "where tenant = :tenant and name in (:names)")
                        .param("tenant", tenant)
                        .param("names", some)
                        .query(TensorRecords::info)
                        .list()
                        .stream())
                .toList();
    }

    static boolean exists(Transaction tx, TensorSource.Key key) {
        return find(tx, key, Instant.EPOCH).isPresent();
    }

    static List<TensorInfo> list(
            Transaction tx, String tenant, NameFilter names, String after, int limit, Instant now) {
        return tx.sql(TENSORS + """
                        where tenant = ? and name > ? and (expires_at is null or expires_at > ?)
                        and name >= ? and name < ? and lower(name) like ? escape '!'
                        order by name limit ?""")
                .params(
                        tenant,
                        after,
                        now.toEpochMilli(),
                        names.prefix(),
                        names.upperBound(),
                        names.likePattern(),
                        limit)
                .query(TensorRecords::info)
                .list();
    }

    static List<TensorSource.Key> expired(Transaction tx, Instant now, int limit) {
        return tx.sql("select tenant, name from tensors where expires_at <= ? limit ?")
                .params(now.toEpochMilli(), limit)
                .query((row, number) -> key(row))
                .list();
    }

    static List<TensorSource.Key> scratch(Transaction tx) {
        return tx.sql("select tenant, name from tensors where not durable")
                .query((row, number) -> key(row))
                .list();
    }

    static void save(Transaction tx, TensorInfo info) {
        tx.sql("""
                        insert into tensors
                            (tenant, name, dtype, shape, version, base_version, durable, updated_at, expires_at)
                        values (?, ?, ?, ?, ?, ?, ?, ?, ?)
                        on conflict (tenant, name) do update
                        set dtype = excluded.dtype, shape = excluded.shape, version = excluded.version,
                            base_version = excluded.base_version, durable = excluded.durable,
                            updated_at = excluded.updated_at, expires_at = excluded.expires_at""")
                .params(info.key().tenant(), info.key().name())
                .params(info.type().dtype().toString(), text(info.type().shape()))
                .params(
                        info.version(),
                        info.baseVersion(),
                        info.durable(),
                        info.updatedAt().toEpochMilli())
                .param(info.expiresAt() == null ? null : info.expiresAt().toEpochMilli())
                .update();
    }

    static void delete(Transaction tx, TensorSource.Key key) {
        tx.sql("delete from tensors where tenant = ? and name = ?")
                .params(key.tenant(), key.name())
                .update();
    }

    /** The pieces that a reader of {@code version} sees and that a copy of the version {@code after} lacks, in order. */
    static List<Piece> pieces(Transaction tx, Version version, long after) {
        return tx.sql("select added, from_version, to_version, start_row, stop_row, updated_rows, " + Blob.COLUMNS
                        + """
                         from pieces join blobs on path = blob
                        where pieces.tenant = :tenant and name = :name and to_version > :after
                        and added <= :tick and (retired is null or retired > :tick)
                        order by to_version""")
                .param("tenant", version.key().tenant())
                .param("name", version.key().name())
                .param("after", after)
                .param("tick", version.tick())
                .query((row, number) -> new Piece(
                        row.getLong("added"),
                        row.getLong("from_version"),
                        row.getLong("to_version"),
                        row.getLong("start_row"),
                        row.getLong("stop_row"),
                        row.getLong("updated_rows"),
                        Blob.from(row)))
                .list();
    }

    static void add(Transaction tx, TensorSource.Key key, Piece piece) {
        tx.sql("""
                        insert into pieces
                            (tenant, name, added, from_version, to_version, start_row, stop_row, updated_rows, blob)
                        values (?, ?, ?, ?, ?, ?, ?, ?, ?)""")
                .params(key.tenant(), key.name(), piece.added(), piece.fromVersion(), piece.toVersion())
                .params(
                        piece.startRow(),
                        piece.stopRow(),
                        piece.updatedRows(),
                        piece.blob().path())
                .update();
    }

    /** How many of the pieces between two versions that a reader of {@code seen} has are still current. */
    static int countCurrent(Transaction tx, Version seen, long fromVersion, long toVersion) {
        return tx.sql("""
                        select count(*) from pieces
                        where tenant = ? and name = ? and retired is null and to_version > ? and to_version <= ?
                        and added <= ?""")
                .params(seen.key().tenant(), seen.key().name(), fromVersion, toVersion, seen.tick())
                .query(Integer.class)
                .single();
    }

    /** Whether another instance may have swept a version's pieces: the tensor has changed since, and no job pins it. */
    static boolean mayBeSwept(Transaction tx, Version version) {
        if (!tx.isShared()) {
            return false;
        }
        return tx.sql("""
                        select (not exists (select 1 from tensors where tenant = :tenant and name = :name)
                                or exists (select 1 from pieces where tenant = :tenant and name = :name and added > :tick))
                        and not exists (select 1 from pins where tenant = :tenant and name = :name and tick = :tick)""")
                .param("tenant", version.key().tenant())
                .param("name", version.key().name())
                .param("tick", version.tick())
                .query(Boolean.class)
                .single();
    }

    /** Hides from later readers the pieces between two versions, and says how many there were. */
    static int retire(Transaction tx, TensorSource.Key key, long fromVersion, long toVersion, long tick) {
        return tx.sql("""
                        update pieces set retired = ?
                        where tenant = ? and name = ? and retired is null and to_version > ? and to_version <= ?""")
                .params(tick, key.tenant(), key.name(), fromVersion, toVersion)
                .update();
    }

    static void pin(Transaction tx, String job, Version version) {
        tx.sql("""
                        insert into pins (tenant, job, name, tick, dtype, shape, version, base_version)
                        values (?, ?, ?, ?, ?, ?, ?, ?)""")
                .params(version.key().tenant(), job, version.key().name(), version.tick())
                .params(version.type().dtype().toString(), text(version.type().shape()))
                .params(version.version(), version.baseVersion())
                .update();
    }

    static List<Version> pinned(Transaction tx, String tenant, String job) {
        return tx.sql("select tenant, name, dtype, shape, version, base_version, tick from pins"
                        + " where job = ? and tenant = ? and not " + ProgramPieces.IS_PROGRAM)
                .params(job, tenant)
                .query((row, number) -> new Version(
                        key(row), type(row), row.getLong("version"), row.getLong("base_version"), row.getLong("tick")))
                .list();
    }

    static void unpin(Transaction tx, String job) {
        tx.sql("delete from pins where job = ?").param(job).update();
    }

    private static TensorInfo info(ResultSet row, int number) throws SQLException {
        return new TensorInfo(
                key(row),
                type(row),
                row.getLong("version"),
                row.getLong("base_version"),
                row.getBoolean("durable"),
                Instant.ofEpochMilli(row.getLong("updated_at")),
                row.getObject("expires_at") == null ? null : Instant.ofEpochMilli(row.getLong("expires_at")));
    }

    static TensorSource.Key key(ResultSet row) throws SQLException {
        return new TensorSource.Key(row.getString("tenant"), row.getString("name"));
    }

    private static TensorType type(ResultSet row) throws SQLException {
        String shape = row.getString("shape");
        return new TensorType(
                DType.named(row.getString("dtype")),
                shape.isEmpty()
                        ? Shape.SCALAR
                        : Shape.of(Arrays.stream(shape.split(",", -1))
                                .map(Long::valueOf)
                                .toList()));
    }

    private static String text(Shape shape) {
        return shape.toList().stream().map(String::valueOf).collect(joining(","));
    }
}
