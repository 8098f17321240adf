package io.warpline.store.tensor;

import io.warpline.store.db.Database;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.TensorSource;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Finds the records of tensors by name, and remembers them until the next write. A small job on a stored tensor would
 * otherwise spend much of its time in the database.
 */
final class TensorInfoCache {
    private static final int MOST_KEPT = 1024;
    private static final int MOST_NAMES = 8;

    /** The records at one tick, those that have expired included. */
    record Result(long tick, List<TensorInfo> infos) {}

    private record Question(String tenant, Set<String> names) {}

    private record Answer(OptionalLong edition, Result found) {}

    private final Database database;
    private final Map<Question, Answer> kept = new ConcurrentHashMap<>();

    TensorInfoCache(Database database) {
        this.database = database;
    }

    Result find(String tenant, Set<String> names) {
        // Taken before the read, so that a write which comes between them outdates the answer.
        OptionalLong edition = database.generation();
        Question question = new Question(tenant, Set.copyOf(names));
        Answer answer = kept.get(question);
        if (answer != null && answer.edition.equals(edition)) {
            return answer.found;
        }
        Result found = database.read(tx -> read(tx, question));
        if (edition.isPresent() && names.size() <= MOST_NAMES && found.infos.size() == names.size()) {
            if (kept.size() >= MOST_KEPT) {
                kept.clear();
            }
            kept.put(question, new Answer(edition, found));
        }
        return found;
    }

    private static Result read(Transaction tx, Question question) {
        return new Result(
                TensorRecords.lastTick(tx, question.tenant),
                question.names.stream()
                        .map(name -> new TensorSource.Key(question.tenant, name))
                        .flatMap(key -> TensorRecords.find(tx, key, Instant.EPOCH).stream())
                        .toList());
    }
}
