package io.warpline.store;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.Database.Write;
import io.warpline.tensor.HostTensor;
import java.lang.foreign.MemorySegment;
import java.nio.charset.StandardCharsets;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HexFormat;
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
 * never one without the other, and a request that was refused leaves its key free.
 */
public final class IdempotencyKeys {
    private static final Duration LIFETIME = Duration.ofHours(24);
    private static final long DIGEST_STEP = 1 << 20;
    private static final int EXPIRY_BATCH = 1024;

    private record Key(String tenant, String name) {}

    private record Recorded(String fingerprint, String answer) {}

    /** The answer to a write that only succeeds or fails. */
    record Applied() {}

    private final Database database;
    private final InstantSource clock;
    private final Set<Key> inFlight = ConcurrentHashMap.newKeySet();

    IdempotencyKeys(Database database, InstantSource clock) {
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
                        .formatted(Problem.quote(key.name())));
    }

    void expire() {
        String expired = "select tenant, name from idempotency_keys where expires_at <= ? limit ?";
        while (!database.read(
                        tx -> tx.sql(expired).params(clock.millis(), 1).query().listOfRows())
                .isEmpty()) {
            database.change(
                    Write.BOOKKEEPING,
                    tx -> tx.sql("delete from idempotency_keys where (tenant, name) in (" + expired
                                    + ") and expires_at <= ?")
                            .params(clock.millis(), EXPIRY_BATCH, clock.millis())
                            .update());
        }
    }

    /** Of what was decoded, not of the bytes that were sent: a retry's multipart boundary may differ. */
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

    /** One request's hold on its key. */
    public final class Claim implements AutoCloseable {
        private final @Nullable Key key;
        private String fingerprint = "";

        private Claim(@Nullable Key key) {
            this.key = key;
        }

        boolean hasKey() {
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
         * Serves the request that {@link #firstAnswer} found to be new. Another instance may be serving it too: if that
         * one commits first, this one is refused, by the key or by a condition, and gets that answer instead.
         */
        public <T extends Record> T unlessOvertaken(Class<T> type, Supplier<T> serve) {
            try {
                return serve.get();
            } catch (Problem refusal) {
                return answerIfOvertaken(refusal, type);
            }
        }

        /** The answer of another instance that committed this request first. If there is none, the refusal stands. */
        public <T extends Record> T answerIfOvertaken(Problem refusal, Class<T> type) {
            if (key == null || !database.isShared() || refusal.code() == Code.STORAGE_UNAVAILABLE) {
                throw refusal;
            }
            return recorded(key, type).orElseThrow(() -> refusal);
        }

        /** Does a write that has nothing to answer, such as a delete, unless this is a retry. */
        public void changeOnce(String request, Write kind, Consumer<Transaction> change) {
            if (firstAnswer(request, Map.of(), Applied.class).isEmpty()) {
                unlessOvertaken(
                        Applied.class,
                        () -> database.write(kind, tx -> {
                            change.accept(tx);
                            record(tx, new Applied());
                            return new Applied();
                        }));
            }
        }

        private <T extends Record> Optional<T> recorded(Key key, Class<T> type) {
            Optional<Recorded> first = database.read(tx -> tx.sql("""
                            select fingerprint, answer from idempotency_keys
                            where tenant = ? and name = ? and expires_at > ?""")
                    .params(key.tenant(), key.name(), clock.millis())
                    .query((row, number) -> new Recorded(row.getString("fingerprint"), row.getString("answer")))
                    .optional());
            if (first.isPresent() && !first.get().fingerprint().equals(fingerprint)) {
                throw new Problem(
                        Code.IDEMPOTENCY_KEY_REUSED,
                        "the Idempotency-Key %s was used for a different request; give this one a new key."
                                .formatted(Problem.quote(key.name())));
            }
            return first.map(recorded -> RecordJson.read(recorded.answer(), type));
        }

        /** Records the answer to the request that {@link #firstAnswer} found to be new. */
        public void record(Transaction tx, Record answer) {
            if (key == null) {
                return;
            }
            int recorded = tx.sql("""
                            insert into idempotency_keys (tenant, name, fingerprint, answer, expires_at)
                            values (?, ?, ?, ?, ?)
                            on conflict (tenant, name) do update
                            set fingerprint = excluded.fingerprint, answer = excluded.answer,
                                expires_at = excluded.expires_at
                            where idempotency_keys.expires_at <= ?""")
                    .params(key.tenant(), key.name(), fingerprint, RecordJson.write(answer))
                    .params(clock.millis() + LIFETIME.toMillis(), clock.millis())
                    .update();
            if (recorded == 0) {
                throw inFlight(key);
            }
        }

        @Override
        public void close() {
            if (key != null) {
                inFlight.remove(key);
            }
        }
    }
}
