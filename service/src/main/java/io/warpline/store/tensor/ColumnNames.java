package io.warpline.store.tensor;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.db.RecordJson;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.TensorSource;
import java.util.List;
import java.util.stream.IntStream;

/**
 * The names of the columns of a tensor that was put as a table. They last until it is next written whole. They can be long
 * and no job needs them, so they are not part of its {@link TensorInfo}.
 */
public final class ColumnNames {
    private ColumnNames() {}

    /** Names the columns of a version that this transaction has put. */
    static void save(Transaction tx, TensorInfo info, List<String> names, Quota quota) {
        if (names.isEmpty()) {
            return;
        }
        String json = RecordJson.write(names);
        long bytes = json.getBytes(UTF_8).length;
        tx.sql("insert into column_names (tenant, name, base_version, names, record_bytes) values (?, ?, ?, ?, ?)")
                .params(info.key().tenant(), info.key().name(), info.baseVersion(), json, bytes)
                .update();
        Quota.countRecords(tx, info.key().tenant(), bytes);
        quota.requireRoomForRecords(tx, info.key().tenant());
    }

    /** The names, if there are any, for a version that is current in this transaction. */
    static List<String> of(Transaction tx, TensorInfo info) {
        if (info.type().shape().rank() != 2) {
            return List.of();
        }
        return tx.sql("select names from column_names where tenant = ? and name = ? and base_version = ?")
                .params(info.key().tenant(), info.key().name(), info.baseVersion())
                .query(String.class)
                .optional()
                .map(json -> List.of(RecordJson.read(json, String[].class)))
                .orElse(List.of());
    }

    static void delete(Transaction tx, TensorSource.Key key) {
        tx.sql("delete from column_names where tenant = ? and name = ? returning record_bytes")
                .params(key.tenant(), key.name())
                .query((row, number) -> row.getLong(1))
                .list()
                .forEach(bytes -> Quota.countRecords(tx, key.tenant(), -bytes));
    }

    /** What the names add to the text by which an idempotency key knows its request. */
    public static String inRequest(List<String> names) {
        return names.isEmpty() ? "" : " " + RecordJson.write(names);
    }

    /** Refuses rows whose columns have other names than the tensor's, or another order. Either may have no names. */
    public static void requireSame(List<String> kept, List<String> given, String tensor) {
        IntStream.range(0, Math.min(kept.size(), given.size()))
                .filter(column -> !kept.get(column).equals(given.get(column)))
                .findFirst()
                .ifPresent(column -> {
                    throw new Problem(
                            Code.SHAPE_MISMATCH,
                            "column %d of the tensor %s is %s, and that of these rows is %s; pick and order theirs with columns=, or rename them."
                                    .formatted(
                                            column + 1,
                                            Problem.quote(tensor),
                                            Problem.quote(kept.get(column)),
                                            Problem.quote(given.get(column))));
                });
    }
}
