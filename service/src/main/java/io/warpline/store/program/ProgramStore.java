package io.warpline.store.program;

import static java.util.stream.Collectors.toSet;

import io.warpline.plan.Program;
import io.warpline.plan.ProgramFinder;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.Content;
import io.warpline.store.blob.OpenBlob;
import io.warpline.store.blob.StagedBlob;
import io.warpline.store.db.Database;
import io.warpline.store.db.QueryCache;
import io.warpline.store.db.Transaction;
import io.warpline.store.tensor.ActiveReads;
import io.warpline.store.tensor.NameFilter;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.ProgramPieces;
import io.warpline.store.tensor.Quota;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.TensorSource;
import java.time.InstantSource;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.SequencedMap;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Collectors;

/**
 * Reads and writes saved programs. A version never changes, and wherever a method takes an optional one, none means the
 * newest. As with a tensor, a put is first staged and then committed.
 */
public final class ProgramStore {
    /** The version that a put made, and whether the name had none before. */
    public record Written(ProgramInfo info, boolean created) {}

    private record Query(String tenant, String name, OptionalLong version) {}

    private static final int MAX_VERSIONS_IN_MESSAGE = 8;

    private final Database database;
    private final Blobs blobs;
    private final Supplier<Quota> quota;
    private final ActiveReads reads;
    private final InstantSource clock;
    private final Consumer<TensorSource.Key> onDiscard;
    private final QueryCache<Query, Optional<ProgramInfo>> infos;
    private final ProgramLoader loader;

    /** @param onDiscard told of each constant of a version that has been deleted, so that devices can let it go */
    public ProgramStore(
            Database database,
            Blobs blobs,
            Supplier<Quota> quota,
            ActiveReads reads,
            InstantSource clock,
            Consumer<TensorSource.Key> onDiscard) {
        this.database = database;
        this.blobs = blobs;
        this.quota = quota;
        this.reads = reads;
        this.clock = clock;
        this.onDiscard = onDiscard;
        this.infos = new QueryCache<>(
                database,
                (tx, query) -> ProgramRecords.find(tx, query.tenant, query.name, query.version),
                (_, found) -> found.isPresent(),
                _ -> 1);
        this.loader = new ProgramLoader(database, blobs);
    }

    public Optional<ProgramInfo> find(String tenant, String name, OptionalLong version) {
        return infos.find(new Query(tenant, name, version));
    }

    public ProgramInfo info(String tenant, String name, OptionalLong version) {
        return find(tenant, name, version).orElseThrow(() -> notFound(tenant, name, version));
    }

    public Problem notFound(String tenant, String name, OptionalLong version) {
        return notFound(name, version, versions(tenant, name));
    }

    private static Problem notFound(String name, OptionalLong version, List<Long> versions) {
        if (version.isEmpty() || versions.isEmpty()) {
            return new Problem(
                    Code.NOT_FOUND, "there is no program " + Problem.quote(name) + "; GET /v1/programs lists them.");
        }
        String newest =
                versions.subList(Math.max(0, versions.size() - MAX_VERSIONS_IN_MESSAGE), versions.size()).stream()
                        .map(String::valueOf)
                        .collect(Collectors.joining(", "));
        return new Problem(
                        Code.NOT_FOUND,
                        "the program %s has no version %d; use one that it has, such as %s."
                                .formatted(Problem.quote(name), version.getAsLong(), newest))
                .inField("version");
    }

    /** In ascending order. */
    public List<Long> versions(String tenant, String name) {
        return database.read(tx -> ProgramRecords.versions(tx, tenant, name));
    }

    /** The newest versions of up to {@code limit} programs in the order of their names, from the first after {@code after}. */
    public List<ProgramInfo> list(String tenant, NameFilter names, String after, int limit) {
        return database.read(tx -> ProgramRecords.list(tx, tenant, names, after, limit));
    }

    /** Those of {@code names} that a program of any tenant has. */
    public Set<String> namesInUse(Collection<String> names) {
        return Set.copyOf(database.read(tx -> ProgramRecords.namesInUse(tx, names)));
    }

    /** Reads from a version's blob. */
    public <T> T read(ProgramInfo info, Function<ProgramBlob, T> reader) {
        TensorSource.Key key = info.piece();
        try (ActiveReads.Read _ = reads.begin(key.tenant(), Set.of(key.name()));
                OpenBlob blob = database.read(tx -> ProgramPieces.find(tx, key))
                        .flatMap(piece -> blobs.openIfLive(piece.blob().path(), ProgramPieces.owner(key)))
                        .orElseThrow(() -> notFound(info.tenant(), info.name(), OptionalLong.of(info.version())))) {
            return reader.apply(new ProgramBlob(blob));
        }
    }

    /** Finds a tenant's programs as they are now. {@code memory} is used only if one has to be parsed. */
    public ProgramFinder finder(String tenant, HostAllocator memory) {
        return (name, version) -> find(tenant, name, version).flatMap(info -> loader.load(info, memory));
    }

    /** Finds the versions that an accepted job names, including those that have been deleted since. */
    public ProgramFinder pinnedFinder(String tenant, HostAllocator memory) {
        return loader.keptFinder(tenant, memory);
    }

    /** Holds some programs that a finder gave, and all that they call. It does not wait for storage. */
    public ProgramSnapshot snapshot(String tenant, Set<Program> programs) {
        if (programs.isEmpty()) {
            return ProgramSnapshot.EMPTY;
        }
        List<ProgramPieces.Kept> pieces = loader.piecesWithCallees(programs);
        ActiveReads.Read read = reads.begin(
                tenant, pieces.stream().map(piece -> piece.key().name()).collect(toSet()));
        return new ProgramSnapshot(pieces, read::close);
    }

    /** Checks a condition on the newest version, ahead of the work that depends on it. The commit checks it again. */
    public void require(String tenant, String name, Precondition condition) {
        if (!condition.equals(Precondition.NONE)) {
            condition.require(subject(name, find(tenant, name, OptionalLong.empty())));
        }
    }

    public static Precondition.Subject subject(String name, Optional<ProgramInfo> found) {
        return new Precondition.Subject("program", name, found.map(ProgramInfo::version));
    }

    /** Writes a new version's blob, from what {@link ProgramBlob#members} gave. */
    public StagedBlob stage(String tenant, String name, SequencedMap<String, HostTensor> members) {
        SequencedMap<String, Content> contents = new LinkedHashMap<>();
        members.forEach((member, tensor) -> contents.put(member, Content.of(tensor)));
        return blobs.stage(
                tenant, Map.of("program", name), contents, quota.get().admission(tenant));
    }

    /** Makes a staged blob the next version of a program. */
    public Written commit(Transaction tx, String tenant, Program program, StagedBlob blob, Precondition condition) {
        tx.lockTenant(tenant);
        String name = program.name();
        Optional<ProgramInfo> newest = ProgramRecords.find(tx, tenant, name, OptionalLong.empty());
        condition.require(subject(name, newest));
        long version = ProgramRecords.nextNumber(tx, tenant, name);
        for (Program callee : program.callees()) {
            if (ProgramRecords.find(tx, tenant, callee.name(), OptionalLong.of(callee.version()))
                    .isEmpty()) {
                throw new Problem(
                        Code.CONFLICT,
                        "version %d of the program %s was deleted while this one, which calls it, was being saved; retry."
                                .formatted(callee.version(), Problem.quote(callee.name())));
            }
            ProgramRecords.addCall(tx, tenant, name, version, callee);
        }
        ProgramRecords.add(tx, tenant, name, version, clock.millis());
        ProgramPieces.add(tx, ProgramPieces.key(tenant, name, version), blob, clock.instant());
        return new Written(
                ProgramRecords.find(tx, tenant, name, OptionalLong.of(version)).orElseThrow(), newest.isEmpty());
    }

    /** Deletes one version, or with none given, all of them. The condition is on that version, or on the newest. */
    public void delete(Transaction tx, String tenant, String name, OptionalLong version, Precondition condition) {
        tx.lockTenant(tenant);
        Optional<ProgramInfo> found = ProgramRecords.find(tx, tenant, name, version);
        condition.require(subject(name, found));
        List<Long> versions = ProgramRecords.versions(tx, tenant, name);
        if (found.isEmpty()) {
            throw notFound(name, version, versions);
        }
        ProgramRecords.firstCallOf(tx, tenant, name, version).ifPresent(call -> {
            throw new Problem(
                    Code.CONFLICT,
                    "version %d of the program %s is called by version %d of %s, so nothing was deleted; delete that first."
                            .formatted(
                                    call.calleeVersion(),
                                    Problem.quote(name),
                                    call.callerVersion(),
                                    Problem.quote(call.caller())));
        });
        for (long number : version.isPresent() ? List.of(version.getAsLong()) : versions) {
            TensorSource.Key piece = ProgramPieces.key(tenant, name, number);
            ProgramRecords.delete(tx, tenant, name, number);
            ProgramPieces.retire(tx, piece, clock.instant());
            tx.afterCommit(() -> discard(piece));
        }
    }

    /** Drops a version from the caches. It is called again after the sweep, since a job may have filled them anew. */
    public void discard(TensorSource.Key piece) {
        loader.discard(piece).forEach(onDiscard);
    }
}
