package io.warpline.job.webhook;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.Quota;
import java.time.Instant;
import java.util.List;

/**
 * A message that its receiver has yet to accept, and the SQL for it.
 *
 * @param attempts how many deliveries have been begun
 * @param expiresAt when it is tried for the last time
 */
record Message(String tenant, String job, String url, String body, long attempts, Instant expiresAt) {
    /** About what a row takes besides its texts, with its indexes. */
    private static final long ROW_BYTES = 256;

    /** The same in every delivery, so that a receiver can tell a repeat. */
    String id() {
        return "msg_" + job;
    }

    void insert(Transaction tx, Instant due) {
        tx.sql("""
                        insert into webhook_messages (tenant, job, url, body, attempts, due_at, expires_at)
                        values (?, ?, ?, ?, ?, ?, ?)""")
                .params(tenant, job, url, body, attempts, due.toEpochMilli(), expiresAt.toEpochMilli())
                .update();
        Quota.countRecords(tx, tenant, recordBytes());
    }

    static List<String> tenantsWithAnyDue(Transaction tx, Instant now) {
        return tx.sql("""
                        select tenant from tenants t
                        where exists (select 1 from webhook_messages where tenant = t.tenant and due_at <= ?)""")
                .param(now.toEpochMilli())
                .query((row, number) -> row.getString(1))
                .list();
    }

    /** Takes some of a tenant's messages that are due. If no more is heard of one, it is due again at {@code leaseEnd}. */
    static List<Message> claim(Transaction tx, String tenant, int limit, Instant now, Instant leaseEnd) {
        List<String> jobs = tx.sql(
                        "select job from webhook_messages where tenant = ? and due_at <= ? order by due_at limit ?"
                                + (tx.isShared() ? " for update skip locked" : ""))
                .params(tenant, now.toEpochMilli(), limit)
                .query((row, number) -> row.getString(1))
                .list();
        return jobs.stream()
                .map(job -> tx.sql("""
                                update webhook_messages set attempts = attempts + 1, due_at = ? where job = ?
                                returning url, body, attempts, expires_at""")
                        .params(leaseEnd.toEpochMilli(), job)
                        .query((row, number) -> new Message(
                                tenant,
                                job,
                                row.getString("url"),
                                row.getString("body"),
                                row.getLong("attempts"),
                                Instant.ofEpochMilli(row.getLong("expires_at"))))
                        .single())
                .toList();
    }

    void postpone(Transaction tx, Instant due) {
        tx.sql("update webhook_messages set due_at = ? where job = ? and attempts = ?")
                .params(due.toEpochMilli(), job, attempts)
                .update();
    }

    void delete(Transaction tx) {
        if (tx.sql("delete from webhook_messages where job = ?").param(job).update() == 1) {
            Quota.countRecords(tx, tenant, -recordBytes());
        }
    }

    private long recordBytes() {
        return ROW_BYTES + (url + body).getBytes(UTF_8).length;
    }
}
