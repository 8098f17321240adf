package io.warpline.store.tensor;

import static java.util.stream.Collectors.toSet;

import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.Content;
import io.warpline.store.blob.StagedBlob;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.ScratchTable.Change;
import io.warpline.store.tensor.TensorRecords.Version;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Names;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * Reads and writes stored tensors. A write is first staged, which is slow and changes nothing that a reader sees, and
 * then committed, alone or in one transaction with others. A name is that of a durable tensor, which is in the database, or
 * of a scratch tensor, which is in the {@link ScratchStore}.
 */
public final class TensorStore {
    /**
     * What a write did.
     *
     * @param created whether the name was free
     * @param start the first of the rows that it added, which run to the tensor's end
     */
    public record Written(TensorInfo info, List<String> columnNames, boolean created, long start) {
        public Receipt receipt() {
            return Receipt.of(info, columnNames);
        }
    }

    /**
     * A write whose data is in place. Closing it gives it up, unless it was committed. Close it only once.
     *
     * @param kind the kind of transaction that it needs
     */
    public record Staged(Write kind, Function<Transaction, Written> change, Runnable release) implements AutoCloseable {
        Staged(StagedBlob blob, Function<Transaction, Written> change) {
            this(Write.ADDING, change, blob::close);
        }

        /** Applies it, or throws a {@link Problem} if the tensor has changed in a way that it does not allow. */
        public Written commit(Transaction tx) {
            return change.apply(tx);
        }

        @Override
        public void close() {
            release.run();
        }
    }

    private static final int EXPIRY_BATCH = 256;

    private final Database database;
    private final Blobs blobs;
    private final ScratchStore scratch;
    private final Supplier<Quota> quota;
    private final ActiveReads reads;
    private final TensorInfoCache infoCache;
    private final InstantSource clock;
    private final Consumer<TensorSource.Key> onDiscard;
    private final Set<TensorSource.Key> fragmented = ConcurrentHashMap.newKeySet();

    /** @param onDiscard told when a tensor is deleted, expires or is replaced whole, so that caches can let it go */
    public TensorStore(
            Database database,
            Blobs blobs,
            ScratchStore scratch,
            Supplier<Quota> quota,
            ActiveReads reads,
            InstantSource clock,
            Consumer<TensorSource.Key> onDiscard) {
        this.database = database;
        this.blobs = blobs;
        this.scratch = scratch;
        this.quota = quota;
        this.reads = reads;
        this.infoCache = new TensorInfoCache(database);
        this.clock = clock;
        this.onDiscard = onDiscard;
    }

    public static Problem notFound(String name) {
        return new Problem(
                Code.NOT_FOUND, "there is no stored tensor " + Problem.quote(name) + "; GET /v1/tensors lists them.");
    }

    public Optional<TensorInfo> find(TensorSource.Key key) {
        return lookUp(key, ScratchTensor::info, tx -> TensorRecords.find(tx, key, clock.instant()));
    }

    /** Reads something of the tensor that has a name, whichever kind it is. */
    private <T> Optional<T> lookUp(
            TensorSource.Key key, Function<ScratchTensor, T> ofScratch, Function<Transaction, Optional<T>> ofDurable) {
        while (true) {
            try (ScratchTable.View view = scratch.table(key.tenant()).view(Set.of(key.name()), clock.instant())) {
                ScratchTensor tensor = view.tensors().get(key.name());
                if (tensor != null) {
                    return Optional.of(ofScratch.apply(tensor));
                }
                Optional<T> found = database.read(ofDurable);
                if (view.stillHolds(found.isPresent())) {
                    return found;
                }
            }
        }
    }

    public TensorInfo info(TensorSource.Key key) {
        return find(key).orElseThrow(() -> notFound(key.name()));
    }

    /** A tensor's info with its columns' names, both of one moment. */
    public Receipt describe(TensorSource.Key key) {
        return lookUp(
                        key,
                        tensor -> Receipt.of(tensor.info(), tensor.columnNames()),
                        tx -> TensorRecords.find(tx, key, clock.instant())
                                .map(info -> Receipt.of(info, ColumnNames.of(tx, info))))
                .orElseThrow(() -> notFound(key.name()));
    }

    /** The names of a version's columns. It is empty if the tensor has since been replaced or deleted, and they with it. */
    public Optional<List<String>> columnNames(TensorInfo version) {
        if (!version.durable()) {
            return scratch
                    .table(version.key().tenant())
                    .peek(Set.of(version.key().name()))
                    .stream()
                    .filter(current -> current.info().baseVersion() == version.baseVersion())
                    .map(ScratchTensor::columnNames)
                    .findAny();
        }
        return database.read(tx -> TensorRecords.find(tx, version.key(), Instant.EPOCH)
                .filter(current -> current.baseVersion() == version.baseVersion())
                .map(current -> ColumnNames.of(tx, current)));
    }

    /** Up to {@code limit} tensors in the order of their names, from the first after {@code after}. */
    public List<TensorInfo> list(String tenant, NameFilter names, String after, int limit) {
        SortedMap<String, TensorInfo> byName = new TreeMap<>();
        for (boolean durable : List.of(true, false)) {
            list(tenant, names, after, limit, durable)
                    .forEach(info -> byName.put(info.key().name(), info));
        }
        return byName.values().stream().limit(limit).toList();
    }

    /** As the other, but only the durable tensors, or only the scratch ones. */
    public List<TensorInfo> list(String tenant, NameFilter names, String after, int limit, boolean durable) {
        if (durable) {
            return database.read(tx -> TensorRecords.list(tx, tenant, names, after, limit, clock.instant()));
        }
        Instant now = clock.instant();
        Predicate<TensorInfo> wanted = info ->
                !info.key().name().equals(after) && names.matches(info.key().name()) && !info.hasExpired(now);
        return scratch.table(tenant).list(names.prefix(), after, wanted, limit);
    }

    /** Those of {@code names} that exist, as they are now. */
    public Snapshot snapshot(String tenant, Set<String> names) {
        if (names.isEmpty()) {
            return Snapshot.EMPTY;
        }
        while (true) {
            ScratchTable.View view = scratch.table(tenant).view(names, clock.instant());
            if (view.tensors().size() == names.size()) {
                return Snapshot.EMPTY.and(view);
            }
            Snapshot both = Snapshot.EMPTY.and(view);
            boolean consistent = false;
            try {
                both = durableSnapshot(tenant, notIn(view, names)).and(view);
                consistent = view.stillHolds(both.size() == names.size());
            } finally {
                if (!consistent) {
                    both.close();
                }
            }
            if (consistent) {
                return both;
            }
        }
    }

    private static Set<String> notIn(ScratchTable.View view, Set<String> names) {
        return view.tensors().isEmpty()
                ? names
                : names.stream()
                        .filter(name -> !view.tensors().containsKey(name))
                        .collect(toSet());
    }

    private Snapshot durableSnapshot(String tenant, Set<String> names) {
        ActiveReads.Read read = reads.begin(tenant, names);
        try {
            TensorInfoCache.Result found = infoCache.find(tenant, names);
            read.narrowTo(found.tick());
            return snapshotOf(found, read::close);
        } catch (RuntimeException failure) {
            read.close();
            throw failure;
        }
    }

    private Snapshot snapshotOf(TensorInfoCache.Result found, Runnable release) {
        Instant now = clock.instant();
        Map<String, StoredTensor> tensors = new HashMap<>();
        Map<String, TensorInfo> infos = new HashMap<>();
        for (TensorInfo info : found.infos()) {
            if (!info.hasExpired(now)) {
                Version version =
                        new Version(info.key(), info.type(), info.version(), info.baseVersion(), found.tick());
                infos.put(info.key().name(), info);
                tensors.put(info.key().name(), open(version));
            }
        }
        return new Snapshot(tensors, infos, release);
    }

    /** Pins those of {@code names} that exist, as this write finds them. It refuses a scratch tensor before it pins any. */
    public void pinCurrent(Transaction tx, String tenant, Set<String> names, String job) {
        tx.lockTenant(tenant);
        try (ScratchTable.View view = scratch.table(tenant).view(names, clock.instant());
                Snapshot current = snapshotOf(TensorInfoCache.read(tx, tenant, names), () -> {})
                        .and(view)) {
            current.requireDurable();
            current.pin(tx, job);
        }
    }

    /** The versions that a job pinned. Opened in a write, so that neither the pins nor the sweep can move meanwhile. */
    public Snapshot openPinned(Transaction tx, String tenant, String job) {
        List<Version> pins = TensorRecords.pinned(tx, tenant, job);
        ActiveReads.Read read =
                reads.begin(tenant, pins.stream().map(pin -> pin.key().name()).collect(toSet()));
        tx.afterRollback(read::close);
        Map<String, StoredTensor> tensors = new HashMap<>();
        for (Version pin : pins) {
            read.narrowTo(pin.tick());
            tensors.put(pin.key().name(), open(pin));
        }
        return new Snapshot(tensors, Map.of(), read::close);
    }

    public void unpin(Transaction tx, String job) {
        TensorRecords.unpin(tx, job);
    }

    private StoredTensor open(Version version) {
        return new StoredTensor(version, database, blobs);
    }

    /** Checks a condition ahead of the work that depends on it. The commit checks it again. */
    public void require(TensorSource.Key key, Precondition condition) {
        if (!condition.equals(Precondition.NONE)) {
            condition.require(key.name(), find(key));
        }
    }

    public Staged stagePut(TensorSource.Key key, Content content, Retention retention, Precondition condition) {
        Set<String> name = Set.of(Names.require(key.name()));
        if (retention.durable()) {
            return stageDurable(key, content, retention, condition, replacing(key.tenant(), name));
        }
        Runnable uncount = scratchWrites().admit(key.tenant(), List.of(content), name);
        return scratchWrites().put(key, content, retention, condition, uncount);
    }

    ScratchStore scratch() {
        return scratch;
    }

    ScratchWrites scratchWrites() {
        return new ScratchWrites(this, scratch, database, quota, clock);
    }

    /** Holds off other writes to these names until this one ends. A write to several must reserve them all at once. */
    Change reserve(Transaction tx, String tenant, Set<String> names) {
        tx.lockTenant(tenant);
        return scratch.table(tenant).reserve(tx, names);
    }

    /** The tensor of either kind that has a name, which this reserves. */
    private Optional<TensorInfo> findToChange(Transaction tx, TensorSource.Key key) {
        Change change = reserve(tx, key.tenant(), Set.of(key.name()));
        Instant now = clock.instant();
        return change.find(key.name())
                .map(ScratchTensor::info)
                .filter(info -> !info.hasExpired(now))
                .or(() -> TensorRecords.find(tx, key, now));
    }

    /**
     * Checks a put's condition. In a cluster a scratch tensor may hide a durable one that another instance has put since. The
     * put would replace that too, so a condition that was met by the scratch tensor does not allow it.
     */
    void requireToReplace(Transaction tx, TensorSource.Key key, Optional<TensorInfo> found, Precondition condition) {
        condition.require(key.name(), found);
        if (tx.isShared()
                && !condition.equals(Precondition.NONE)
                && found.filter(info -> !info.durable()).isPresent()
                && TensorRecords.find(tx, key, clock.instant()).isPresent()) {
            throw new Problem(
                    Code.CONFLICT,
                    "another instance has put a durable tensor %s, which this instance's scratch tensor hides; drop the scratch one, and read it again."
                            .formatted(Problem.quote(key.name())));
        }
    }

    /** The quota's check of blobs that will together replace these tensors. */
    Blobs.Admission replacing(String tenant, Set<String> names) {
        return quota.get().admissionReplacing(database, tenant, names);
    }

    Staged stageDurable(
            TensorSource.Key key,
            Content content,
            Retention retention,
            Precondition condition,
            Blobs.Admission admission) {
        StagedBlob blob = stage(key, new LinkedHashMap<>(Map.of(Piece.ROWS, content)), admission);
        return new Staged(blob, tx -> {
            Optional<TensorInfo> found = findToChange(tx, key);
            requireToReplace(tx, key, found, condition);
            Instant now = now();
            long afterScratch = scratch.table(key.tenant()).lastVersion() + 1;
            long version = TensorRecords.tick(
                    tx, key.tenant(), Math.max(TensorRecords.earliestTick(clock.instant()), afterScratch));
            reserve(tx, key.tenant(), Set.of(key.name())).remove(key.name());
            discard(tx, key, version);
            Instant expiry = retention.ttl() == null ? null : now.plus(retention.ttl());
            TensorInfo info = new TensorInfo(key, content.type(), version, version, true, now, expiry);
            TensorRecords.save(tx, info);
            TensorRecords.add(tx, key, new Piece(version, 0, version, 0, info.rows(), 0, blob.makeLive(tx)));
            ColumnNames.save(tx, info, content.columnNames(), quota.get());
            return new Written(info, content.columnNames(), found.isEmpty(), 0);
        });
    }

    /** Adds rows to the tensor that the caller has {@code seen}. Other appends and updates may come first. */
    public Staged stageAppend(TensorInfo seen, Content rows, Precondition condition) {
        long count = RowShapes.countIn(rows.type(), seen);
        Content added = new Content(RowShapes.resized(seen.type(), count), rows.bytes());
        if (!seen.durable()) {
            return scratchWrites().extend(seen, added, null, condition, _ -> {});
        }
        StagedBlob blob = stageAddition(seen, new LinkedHashMap<>(Map.of(Piece.ROWS, added)));
        return new Staged(blob, tx -> extend(tx, requireAlike(tx, seen, condition), count, 0, blob));
    }

    /** Replaces the rows at {@code indices}, as NumPy's {@code tensor[indices] = values} does. */
    public Staged stageUpdate(TensorInfo seen, HostTensor indices, HostTensor values, Precondition condition) {
        RowUpdate update = new RowUpdate(seen, indices, values);
        Consumer<TensorInfo> check = found -> {
            if (!update.appliesTo(found)) {
                throw overtaken(seen);
            }
        };
        if (!seen.durable()) {
            return scratchWrites().extend(seen, update.updates(), update.replacedRows(), condition, check);
        }
        StagedBlob blob = stageAddition(seen, update.members());
        return new Staged(blob, tx -> {
            TensorInfo found = requireAlike(tx, seen, condition);
            check.accept(found);
            return extend(tx, found, 0, update.rows(), blob);
        });
    }

    private StagedBlob stageAddition(TensorInfo seen, SequencedMap<String, Content> members) {
        return stage(seen.key(), members, quota.get().admission(seen.key().tenant()));
    }

    StagedBlob stage(TensorSource.Key key, SequencedMap<String, Content> members, Blobs.Admission admission) {
        return blobs.stage(key.tenant(), Map.of("tensor", key.name()), members, admission);
    }

    TensorInfo requireAlike(Transaction tx, TensorInfo seen, Precondition condition) {
        Optional<TensorInfo> current = findToChange(tx, seen.key());
        condition.require(seen.key().name(), current);
        TensorInfo found = current.orElseThrow(() -> notFound(seen.key().name()));
        if (found.durable() != seen.durable()
                || !RowShapes.resized(found.type(), 0).equals(RowShapes.resized(seen.type(), 0))) {
            throw overtaken(seen);
        }
        return found;
    }

    private static Problem overtaken(TensorInfo seen) {
        return new Problem(
                Code.CONFLICT,
                "the tensor %s changed while these rows were being written, and they were not applied; retry."
                        .formatted(Problem.quote(seen.key().name())));
    }

    private Written extend(Transaction tx, TensorInfo found, long addedRows, long updatedRows, StagedBlob blob) {
        TensorSource.Key key = found.key();
        long version = TensorRecords.tick(tx, key.tenant(), clock.instant());
        TensorType type = RowShapes.resized(found.type(), found.rows() + addedRows);
        TensorInfo info = found.changed(type, version, now());
        TensorRecords.save(tx, info);
        TensorRecords.add(
                tx,
                key,
                new Piece(
                        version, found.version(), version, found.rows(), info.rows(), updatedRows, blob.makeLive(tx)));
        tx.afterCommit(() -> markFragmented(key));
        return new Written(info, ColumnNames.of(tx, info), false, found.rows());
    }

    /** The kind of transaction in which to begin a {@link #delete}. */
    public Write kindOfDelete(TensorSource.Key key) {
        return scratch.table(key.tenant()).peek(Set.of(key.name())).isEmpty() ? Write.FREEING : Write.MEMORY;
    }

    public void delete(Transaction tx, TensorSource.Key key, Precondition condition) {
        Optional<TensorInfo> found = findToChange(tx, key);
        condition.require(key.name(), found);
        if (found.orElseThrow(() -> notFound(key.name())).durable()) {
            tx.requireRecords(Write.FREEING);
            remove(tx, key);
        } else {
            reserve(tx, key.tenant(), Set.of(key.name())).remove(key.name());
        }
    }

    /** Deletes expired tensors to free their space. Readers stopped seeing them when they expired. */
    public void expire() {
        scratch.expire();
        while (!database.read(tx -> TensorRecords.expired(tx, clock.instant(), 1))
                .isEmpty()) {
            database.change(
                    Write.FREEING,
                    tx -> TensorRecords.expired(tx, clock.instant(), EXPIRY_BATCH).stream()
                            .sorted(Comparator.comparing(TensorSource.Key::tenant))
                            .forEach(key -> removeIfExpired(tx, key)));
        }
    }

    private void removeIfExpired(Transaction tx, TensorSource.Key key) {
        tx.lockTenant(key.tenant());
        if (TensorRecords.find(tx, key, clock.instant()).isEmpty()) {
            remove(tx, key);
        }
    }

    /** Deletes the records that an earlier release kept of scratch tensors. It is called at start-up. */
    public void dropScratch() {
        database.change(Write.FREEING, tx -> TensorRecords.scratch(tx).forEach(key -> remove(tx, key)));
    }

    /** Deletes a durable tensor. */
    void remove(Transaction tx, TensorSource.Key key) {
        discard(tx, key, TensorRecords.tick(tx, key.tenant(), clock.instant()));
        TensorRecords.delete(tx, key);
    }

    private void discard(Transaction tx, TensorSource.Key key, long tick) {
        if (TensorRecords.retire(tx, key, 0, tick, tick) > 0) {
            ColumnNames.delete(tx, key);
            tx.afterCommit(() -> onDiscard.accept(key));
        }
    }

    void markFragmented(TensorSource.Key key) {
        fragmented.add(key);
    }

    /** The tensors that have gained pieces since the last call. */
    List<TensorSource.Key> takeFragmented() {
        List<TensorSource.Key> keys = List.copyOf(fragmented);
        keys.forEach(fragmented::remove);
        return keys;
    }

    /** The time, cut to the milliseconds that the database keeps. */
    private Instant now() {
        return clock.instant().truncatedTo(ChronoUnit.MILLIS);
    }
}
