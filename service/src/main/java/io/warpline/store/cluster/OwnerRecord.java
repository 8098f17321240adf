package io.warpline.store.cluster;

import io.warpline.store.blob.Blob;
import io.warpline.store.db.Transaction;
import java.util.List;

/**
 * The database's record of which objects in the bucket it owns: the tables {@code cluster} and {@code ownership}.
 *
 * @param isNew whether no instance of this release has started on the database
 * @param isOriginal whether the tables are those that were given the objects, and not a logical copy of them
 * @param isKnownServer whether the server is the process that last served the cluster, or is reached at a known address
 */
public record OwnerRecord(
        String id,
        String prefix,
        boolean isNew,
        boolean isOriginal,
        boolean isKnownServer,
        long issued,
        long confirmed) {
    /**
     * An expression for where PostgreSQL keeps the row of {@code cluster}: the database, the table, and the transaction
     * that wrote it. A restart, a vacuum and a failover keep all three. A restored dump or a template's copy does not.
     */
    private static final String FINGERPRINT = """
            (select concat_ws(':', (select oid from pg_database where datname = current_database()), tableoid, xmin)
             from cluster)""";

    /** An expression for the cluster's id, which is null in a logical copy. */
    static final String ID_IF_ORIGINAL = "(select id from cluster, ownership where fingerprint = " + FINGERPRINT + ")";

    /** Reads the record. {@code address} is where this process reaches the database. */
    public static OwnerRecord read(Transaction tx, String address) {
        return tx.sql("select id, prefix, issued_mark, confirmed_mark, fingerprint is null as is_new, "
                        + ID_IF_ORIGINAL + """
                         is not null as is_original,
                        server_start = pg_postmaster_start_time() or ? = any (addresses) as is_at_home
                        from cluster, ownership""")
                .param(address)
                .query((row, number) -> new OwnerRecord(
                        row.getString("id"),
                        row.getString("prefix"),
                        row.getBoolean("is_new"),
                        row.getBoolean("is_original"),
                        row.getBoolean("is_at_home"),
                        row.getLong("issued_mark"),
                        row.getLong("confirmed_mark")))
                .single();
    }

    /** Waits for every transaction of the instances, and holds off later ones until this one ends. */
    public static void lock(Transaction tx) {
        tx.sql("lock table ownership in access exclusive mode").update();
    }

    /** Records that these very tables, on this server, own the objects under {@code prefix}. */
    public static void assign(Transaction tx, String id, String prefix, String address, long mark) {
        tx.sql("update cluster set id = ?").param(id).update();
        tx.sql("update ownership set fingerprint = " + FINGERPRINT + """
                        , prefix = ?, server_start = pg_postmaster_start_time(), addresses = array[?],
                        issued_mark = ?, confirmed_mark = ?""")
                .params(prefix, address, mark, mark)
                .update();
    }

    /** Takes the number of the next mark, and notes where the database is now. */
    static long issue(Transaction tx, String address) {
        return tx.sql("""
                        update ownership
                        set issued_mark = issued_mark + 1, server_start = pg_postmaster_start_time(),
                            addresses = array_append(array_remove(addresses, cast(:at as text)), cast(:at as text))
                        returning issued_mark""").param("at", address).query(Long.class).single();
    }

    /** Records that a mark is in the bucket, unless another has been confirmed since this record was read. */
    boolean confirm(Transaction tx, long mark) {
        return tx.sql("update ownership set confirmed_mark = ? where confirmed_mark = ?")
                        .params(mark, confirmed)
                        .update()
                == 1;
    }

    /** Whether a bucket has the mark that this database last put in its own. */
    boolean isPairedWith(List<Long> marks) {
        return confirmed == 0 || marks.contains(confirmed);
    }

    /** Whether a bucket has a mark that this database never issued. */
    boolean isBehind(List<Long> marks) {
        return marks.stream().anyMatch(mark -> mark > issued);
    }

    /** An identifier that is stable for this copy of the database, and differs in every other copy. */
    public static String nameOfCopy(Transaction tx) {
        return tx.sql("select concat_ws(':', id, " + FINGERPRINT
                        + ", extract(epoch from pg_postmaster_start_time())) from cluster")
                .query(String.class)
                .single();
    }

    public static boolean hasBlobs(Transaction tx) {
        return tx.isTrue("select exists (select 1 from blobs)");
    }

    /**
     * Whether a database of 0.1.0, which recorded no fingerprint, is a logical copy. In the original, one transaction
     * made the table {@code cluster} and its row, after the database and Flyway's table were made.
     */
    static boolean wasCopied(Transaction tx) {
        return tx.isTrue("""
                select not (xmin = (select xmin from pg_type where typrelid = 'cluster'::regclass))
                    or xmin = (select xmin from pg_type where typrelid = 'flyway_schema_history'::regclass)
                    or tableoid < (select oid from pg_database where datname = current_database())
                from cluster""");
    }

    /** Whether some blobs are older than the tables, and so came with an import. */
    static boolean wasImported(Transaction tx) {
        return tx.isTrue("""
                select exists (select 1 from blobs where staged_at <
                    (select 1000 * extract(epoch from cast(min(installed_on) as timestamptz)) from flyway_schema_history))""");
    }

    /** Whether there is a record of each of these objects in the folder of blobs. A snapshot lacks the later ones. */
    static boolean knowsAll(Transaction tx, List<String> objects) {
        return tx.isTrue("""
                        select not exists (select 1 from unnest(cast(? as text[])) as object
                                           where not exists (select 1 from blobs where path = ? || object))""", objects.toArray(String[]::new), Blob.FOLDER + "/");
    }
}
