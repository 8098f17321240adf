package io.warpline.store;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.RecordJson;
import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.Quota;
import io.warpline.tensor.HostTensor;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes a retry return the first answer. The answer is recorded in the transaction that has the effect, so there is
 * never one without the other, and a request that was refused leaves its key free. The answer to a request that changed
 * only scratch tensors is kept as they are, in memory.
 */
public final class IdempotencyKeys {
    private static final Duration LIFETIME = Duration.ofHours(24);
    private static final long DIGEST_STEP = 1 << 20;
    private static final int EXPIRY_BATCH = 1024;

    /** About what a row takes besides its name and its answer, with its indexes. */
    private static final int ROW_BYTES = 256;

    private record Key(String tenant, String name) {}

    record Recorded(String fingerprint, String answer) {}

    /** The answer to a write that only succeeds or fails. */
    record Applied() {}

    private final Database database;
    private final InstantSource clock;
    private final Supplier<Quota> quota;
    private final Set<Key> inFlight = ConcurrentHashMap.newKeySet();
    private final RecentAnswers inMemory =
            new RecentAnswers(Runtime.getRuntime().maxMemory());

    IdempotencyKeys(Database database, InstantSource clock, Supplier<Quota> quota) {
        this.quota = quota;
        this.database = database;
        this.clock = clock;
    }

    /**
     * Holds a key while its request is served. With no key, the claim does nothing.
     *
     * @throws Problem if another request to this instance holds it
     */
    public Claim claim(String tenant, @Nullable String name) {
        if (name == null) {
            return new Claim(null);
        }
        Key key = new Key(tenant, name);
        if (!inFlight.add(key)) {
            throw inFlight(key);
        }
        return new Claim(key);
    }

    private static Problem inFlight(Key key) {
        return new Problem(
                        Code.CONFLICT,
                        "a request with the Idempotency-Key %s is still being served; retry when it has ended."
                                .formatted(Problem.quote(key.name())))
                .inField("Idempotency-Key");
    }

    void expire() {
        inMemory.expire(clock.instant());
        for (List<Key> batch = nextExpired(); !batch.isEmpty(); batch = nextExpired()) {
            batch.stream()
                    .collect(groupingBy(Key::tenant, mapping(Key::name, toList())))
                    .forEach((tenant, names) -> database.change(
                            Write.BOOKKEEPING,
                            tx -> Quota.countRecords(tx, tenant, -removeExpired(tx, tenant, names))));
        }
    }

    private List<Key> nextExpired() {
        return database.read(tx -> tx.sql("select tenant, name from idempotency_keys where expires_at <= ? limit ?")
                .params(clock.millis(), EXPIRY_BATCH)
                .query((row, number) -> new Key(row.getString("tenant"), row.getString("name")))
                .list());
    }

    /** Removes those of a tenant's keys that have expired, and gives the bytes that they counted for. */
    private long removeExpired(Transaction tx, String tenant, List<String> names) {
        tx.lockTenant(tenant);
        return tx
                .sql("""
                        delete from idempotency_keys where tenant = :tenant and name in (:names) and expires_at <= :now
                        returning record_bytes""")
                .param("tenant", tenant)
                .param("names", names)
                .param("now", clock.millis())
                .query((row, number) -> row.getLong(1))
                .list()
                .stream()
                .reduce(0L, Long::sum);
    }

    /** A hash of the decoded request. The raw bytes would not do, because a retry's multipart boundary may differ. */
    private static String fingerprint(String request, Map<String, HostTensor> tensors) {
        MessageDigest digest;
        try {
            digest = MessageDigest.getInstance("SHA-256");
        } catch (NoSuchAlgorithmException impossible) {
            throw new IllegalStateException("every JDK has SHA-256", impossible);
        }
        digest.update((request + "\0").getBytes(StandardCharsets.UTF_8));
        new TreeMap<>(tensors).forEach((name, tensor) -> {
            digest.update((name + "\0" + tensor.type() + "\0").getBytes(StandardCharsets.UTF_8));
            MemorySegment data = tensor.data();
            for (long at = 0; at < data.byteSize(); at += DIGEST_STEP) {
                digest.update(data.asSlice(at, Math.min(DIGEST_STEP, data.byteSize() - at))
                        .asByteBuffer());
            }
        });
        return HexFormat.of().formatHex(digest.digest());
    }

    /** One request's exclusive use of its idempotency key, from its arrival until it is answered. */
    public final class Claim implements AutoCloseable {
        private final @Nullable Key key;
        private String fingerprint = "";

        private Claim(@Nullable Key key) {
            this.key = key;
        }

        public boolean hasKey() {
            return key != null;
        }

        /**
         * The answer that this request got before, if it is a retry.
         *
         * @param request all that it says besides its tensors
         * @throws Problem if the key was used for another request
         */
        public <T extends Record> Optional<T> firstAnswer(
                String request, Map<String, HostTensor> tensors, Class<T> type) {
            if (key == null) {
                return Optional.empty();
            }
            fingerprint = fingerprint(request, tensors);
            return recorded(key, type);
        }

        /**
         * Serves a request, or gives its {@link #firstAnswer} if it is a retry. Another instance may be serving it too. If
         * that one commits first, this one is refused, by the key or by a condition, and gets that answer instead.
         */
        public <T extends Record> T once(
                String request, Map<String, HostTensor> tensors, Class<T> type, Supplier<T> serve) {
            return firstAnswer(request, tensors, type).orElseGet(() -> {
                try {
                    return serve.get();
                } catch (Problem refusal) {
                    return answerIfOvertaken(refusal, type);
                }
            });
        }

        /** The answer of another instance that committed this request first. If there is none, the refusal stands. */
        public <T extends Record> T answerIfOvertaken(Problem refusal, Class<T> type) {
            if (key == null || refusal.code() == Code.STORAGE_UNAVAILABLE) {
                throw refusal;
            }
            return recorded(key, type).orElseThrow(() -> refusal);
        }

        /** Does a write that has nothing to answer, such as a delete, unless this is a retry. No quota refuses it. */
        public void changeOnce(String request, Write kind, Consumer<Transaction> change) {
            once(
                    request,
                    Map.of(),
                    Applied.class,
                    () -> database.write(kind, tx -> {
                        change.accept(tx);
                        insert(tx, new Applied());
                        return new Applied();
                    }));
        }

        private <T extends Record> Optional<T> recorded(Key key, Class<T> type) {
            Optional<Recorded> first = inMemory.find(key.tenant(), key.name(), clock.instant())
                    .or(() -> database.read(tx -> tx.sql("""
                            select fingerprint, answer from idempotency_keys
                            where tenant = ? and name = ? and expires_at > ?""")
                            .params(key.tenant(), key.name(), clock.millis())
                            .query((row, number) -> new Recorded(row.getString("fingerprint"), row.getString("answer")))
                            .optional()));
            if (first.isPresent() && !first.get().fingerprint().equals(fingerprint)) {
                throw new Problem(
                        Code.IDEMPOTENCY_KEY_REUSED,
                        "the Idempotency-Key %s was used for a different request; give this one a new key."
                                .formatted(Problem.quote(key.name())));
            }
            return first.map(recorded -> RecordJson.read(recorded.answer(), type));
        }

        /**
         * Records the answer to the request that {@link #firstAnswer} found to be new. Call it after the request's changes.
         *
         * @throws Problem if the tenant's quota has no room for it
         */
        public void record(Transaction tx, Record answer) {
            insert(tx, answer);
            if (key != null && tx.writesRecords()) {
                quota.get().requireRoomForRecords(tx, key.tenant());
            }
        }

        private void insert(Transaction tx, Record answer) {
            if (key == null) {
                return;
            }
            String json = RecordJson.write(answer);
            long bytes = (long) ROW_BYTES + key.name().length() + json.length();
            if (!tx.writesRecords()) {
                Instant expiry = clock.instant().plus(LIFETIME);
                tx.afterCommit(
                        () -> inMemory.add(key.tenant(), key.name(), new Recorded(fingerprint, json), expiry, bytes));
                return;
            }
            long freed = removeExpired(tx, key.tenant(), List.of(key.name()));
            int recorded = tx.sql("""
                            insert into idempotency_keys (tenant, name, fingerprint, answer, expires_at, record_bytes)
                            values (?, ?, ?, ?, ?, ?) on conflict (tenant, name) do nothing""")
                    .params(key.tenant(), key.name(), fingerprint, json, clock.millis() + LIFETIME.toMillis(), bytes)
                    .update();
            if (recorded == 0) {
                throw inFlight(key);
            }
            Quota.countRecords(tx, key.tenant(), bytes - freed);
        }

        @Override
        public void close() {
            if (key != null) {
                inFlight.remove(key);
            }
        }
    }
}
