package io.warpline.store.program;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import io.warpline.format.value.ResidentLists;
import io.warpline.format.value.Value;
import io.warpline.onnx.OnnxModel;
import io.warpline.plan.Fields;
import io.warpline.plan.JobReader;
import io.warpline.plan.Program;
import io.warpline.plan.ProgramFinder;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.OpenBlob;
import io.warpline.store.db.Database;
import io.warpline.store.tensor.ProgramPieces;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.TensorSource;
import io.warpline.text.TextModel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Parses versions of programs from their blobs, and caches them, so that calls share one parsed form. */
final class ProgramLoader {
    /** Where a parsed program came from, and the memory that it takes without its callees. */
    private record Stored(ProgramPieces.Kept piece, long parsedBytes) {}

    private record Entry(Program program, ResidentLists lists, long tick, long bytes) {}

    /** A program that was accepted is read back whatever the limits have since become. */
    private static final JobReader READER = new JobReader(Integer.MAX_VALUE);

    /** The cache may take this part of the heap's limit. Requests may take a third of it. */
    private static final int HEAP_DIVISOR = 8;

    /** About what a constant's name, type and place take on the heap. */
    private static final int CONSTANT_BYTES = 512;

    private final Database database;
    private final Blobs blobs;
    private final Cache<TensorSource.Key, Entry> parsed = Caffeine.newBuilder()
            .maximumWeight(Runtime.getRuntime().maxMemory() / HEAP_DIVISOR)
            .<TensorSource.Key, Entry>weigher((_, entry) -> Math.clamp(entry.bytes, 1, Integer.MAX_VALUE))
            .executor(Runnable::run)
            .build();

    /** An entry lasts as long as its program, which a job or a caller may hold after the cache has dropped it. */
    private final Cache<Program, Stored> stored =
            Caffeine.newBuilder().weakKeys().executor(Runnable::run).build();

    ProgramLoader(Database database, Blobs blobs) {
        this.database = database;
        this.blobs = blobs;
    }

    /** Empty if the version has been swept since its record was read. */
    Optional<Program> load(ProgramInfo info, HostAllocator memory) {
        return cached(info.piece(), info.tick()).or(() -> load(info.tenant(), info.name(), info.version(), memory));
    }

    /** Finds the versions that a saved document names, which may have been deleted and be kept for a job. */
    ProgramFinder keptFinder(String tenant, HostAllocator memory) {
        return (name, version) -> load(tenant, name, version.orElseThrow(), memory);
    }

    private Optional<Program> load(String tenant, String name, long version, HostAllocator memory) {
        TensorSource.Key key = ProgramPieces.key(tenant, name, version);
        return database.read(tx -> ProgramPieces.find(tx, key))
                .flatMap(piece -> cached(key, piece.tick()).or(() -> parse(piece, name, version, memory)));
    }

    private Optional<Program> cached(TensorSource.Key key, long tick) {
        return Optional.ofNullable(parsed.getIfPresent(key))
                .filter(entry -> entry.tick == tick)
                .map(Entry::program);
    }

    private Optional<Program> parse(ProgramPieces.Kept piece, String name, long version, HostAllocator memory) {
        TensorSource.Key key = piece.key();
        CacheMemory lasting = new CacheMemory(memory);
        Map<String, Constant> constants = new HashMap<>();
        ResidentLists lists = new ResidentLists(key, piece.tick());
        Supplier<Program> reader;
        try (OpenBlob open =
                blobs.openIfLive(piece.blob().path(), ProgramPieces.owner(key)).orElse(null)) {
            if (open == null) {
                return Optional.empty();
            }
            ProgramBlob blob = new ProgramBlob(open);
            blob.constants().forEach((constant, member) -> {
                var resident = new TensorSource.Key(key.tenant(), key.name() + "/" + constant);
                constants.put(constant, new Constant(resident, piece, member, blobs));
            });
            if (blob.isModel()) {
                Constant file = new Constant(key, piece, blob.model(), blobs);
                Fields options = new Fields(blob.modelOptions(memory).fields());
                Optional<Constant> tokenizer = blob.tokenizer().map(member -> new Constant(key, piece, member, blobs));
                reader = () -> {
                    OnnxModel model = OnnxModel.read(
                            file,
                            location -> Objects.requireNonNull(constants.get(location)),
                            options,
                            key,
                            piece.tick(),
                            lasting);
                    Program.Model body = tokenizer.isPresent() ? new TextModel(model, tokenizer.get(), options) : model;
                    return READER.readModel(name, version, body, options);
                };
            } else {
                Value document = blob.document(memory, lasting, lists);
                reader = () -> READER.readSavedProgram(
                        name, version, document.fields(), Map.copyOf(constants), keptFinder(key.tenant(), memory));
            }
        }
        lasting.useHeap((long) CONSTANT_BYTES * constants.size()
                + piece.blob().checksums().capacity());
        Program program = reader.get();
        stored.put(program, new Stored(piece, lasting.finish()));
        // Of calls that parsed it at the same time, all go on with the first one's, since plans are cached by identity.
        Entry fresh = new Entry(program, lists, piece.tick(), bytesWithCallees(program));
        return Optional.of(parsed.asMap()
                .merge(key, fresh, (first, _) -> first.tick == fresh.tick ? first : fresh)
                .program());
    }

    /** A program keeps its callees in memory even when the cache has dropped them, so they count for it too. */
    private long bytesWithCallees(Program program) {
        return withCallees(Set.of(program)).stream()
                .mapToLong(Stored::parsedBytes)
                .sum();
    }

    /** The pieces of some programs, and of all that they call. */
    List<ProgramPieces.Kept> piecesWithCallees(Set<Program> programs) {
        return withCallees(programs).stream().map(Stored::piece).toList();
    }

    private Collection<Stored> withCallees(Set<Program> programs) {
        Map<TensorSource.Key, Stored> found = new HashMap<>();
        Deque<Program> unvisited = new ArrayDeque<>(programs);
        while (!unvisited.isEmpty()) {
            Program program = unvisited.pop();
            Stored next = storedOf(program);
            if (found.putIfAbsent(next.piece.key(), next) == null) {
                unvisited.addAll(program.callees());
            }
        }
        return found.values();
    }

    private Stored storedOf(Program program) {
        return Objects.requireNonNull(stored.getIfPresent(program), "the program was not loaded from the store");
    }

    /** Drops a version from the cache, and gives the keys under which devices may hold its constants. */
    List<TensorSource.Key> discard(TensorSource.Key key) {
        Entry entry = parsed.asMap().remove(key);
        if (entry == null) {
            return List.of();
        }
        return Stream.of(
                        entry.program.storedConstants().values().stream().map(TensorSource::key),
                        entry.program.model().stream().flatMap(model -> model.residentKeys().stream()),
                        entry.lists.keys().stream())
                .flatMap(keys -> keys)
                .toList();
    }

    /**
     * The memory of a parsed program, which the garbage collector frees, since jobs may outlast its place in the cache.
     * While the program is being parsed, this counts against the request that asked for it.
     */
    private static final class CacheMemory implements HostAllocator {
        private @Nullable HostAllocator request;
        private long bytes;

        CacheMemory(HostAllocator request) {
            this.request = request;
        }

        @Override
        public MemorySegment allocate(long size) {
            bytes += size;
            if (request != null) {
                request.useBuffers(size);
            }
            return Arena.ofAuto().allocate(size, 16);
        }

        @Override
        public void useHeap(long size) {
            bytes += size;
            if (request != null) {
                request.useHeap(size);
            }
        }

        /** Lets go of the request, and gives the bytes that were used. */
        long finish() {
            request = null;
            return bytes;
        }
    }
}
