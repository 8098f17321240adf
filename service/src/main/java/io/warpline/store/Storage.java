package io.warpline.store;

import io.warpline.memory.HostMemory;
import io.warpline.problem.Problem;
import io.warpline.store.blob.Blob;
import io.warpline.store.blob.BlobFiles;
import io.warpline.store.blob.Blobs;
import io.warpline.store.blob.Sweeper;
import io.warpline.store.cluster.Bucket;
import io.warpline.store.cluster.Cluster;
import io.warpline.store.cluster.Ownership;
import io.warpline.store.cluster.PostgresDatabase;
import io.warpline.store.db.Database;
import io.warpline.store.db.UnusableStorageException;
import io.warpline.store.folder.BlobFolder;
import io.warpline.store.folder.DataFolder;
import io.warpline.store.folder.DiskReserve;
import io.warpline.store.folder.InstanceFolder;
import io.warpline.store.folder.MountTable;
import io.warpline.store.folder.PrivateFiles;
import io.warpline.store.folder.SqliteDatabase;
import io.warpline.store.program.ProgramStore;
import io.warpline.store.scratch.ScratchSpace;
import io.warpline.store.scratch.SpillFiles;
import io.warpline.store.tensor.ActiveReads;
import io.warpline.store.tensor.Merger;
import io.warpline.store.tensor.PieceSweeper;
import io.warpline.store.tensor.ProgramPieces;
import io.warpline.store.tensor.Quota;
import io.warpline.store.tensor.ScratchStore;
import io.warpline.store.tensor.TensorStore;
import io.warpline.tensor.TensorSource;
import java.io.Closeable;
import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;
import org.apache.commons.io.function.Uncheck;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.FileSystemUtils;

/** The entry to the store. It opens a data folder or a cluster, wires the parts together, and runs their upkeep. */
public final class Storage implements AutoCloseable {
    /** In a cluster, a blob that has been pending for this long is taken to have lost its writer. */
    private static final Duration MAX_WRITE_TIME = Duration.ofHours(6);

    /** The budget whose spare part holds scratch tensors, until the store is {@linkplain #withMemory given} the service's. */
    private static final long OWN_MEMORY_BYTES = 64 << 20;

    private static final Logger LOG = LoggerFactory.getLogger(Storage.class);

    private final Closeable folderLock;
    private final BlobFiles files;
    private final Database database;
    private final @Nullable Ownership ownership;
    private final Sweeper sweeper;
    private final Blobs blobs;
    private final ScratchStore scratch;
    private final TensorStore tensors;
    private final ProgramStore programs;
    private final IdempotencyKeys keys;
    private final Merger merger;
    private final InstantSource clock;
    private final PeriodicTasks maintenance = new PeriodicTasks();
    private volatile Quota quota = Quota.NONE;
    private volatile @Nullable InstanceFolder instanceFolder;

    private Storage(
            Closeable folderLock,
            Database database,
            BlobFiles files,
            @Nullable Ownership ownership,
            InstantSource clock,
            Consumer<TensorSource.Key> onDiscard) {

        this.folderLock = folderLock;
        this.database = database;
        this.files = files;
        this.ownership = ownership;
        this.clock = clock;
        ActiveReads reads = new ActiveReads();
        Duration readerGrace = cluster().map(Cluster::readerGrace).orElse(null);
        PieceSweeper pieces = new PieceSweeper(database, reads, clock, readerGrace, key -> discard(key, onDiscard));
        this.sweeper = new Sweeper(database, files, pieces::sweep, ownership == null ? () -> {} : ownership::renew);
        this.blobs = new Blobs(database, files, sweeper, clock);
        this.scratch = new ScratchStore(scratchSpace(new HostMemory(OWN_MEMORY_BYTES)), clock, onDiscard);
        this.tensors = new TensorStore(database, blobs, scratch, this::quota, reads, clock, onDiscard);
        this.programs = new ProgramStore(database, blobs, this::quota, reads, clock, onDiscard);
        this.keys = new IdempotencyKeys(database, clock, this::quota);
        this.merger = new Merger(database, tensors, clock);
    }

    /**
     * Opens a data folder, and makes it if it is missing. It is locked, and cleared of what the last process left half done.
     *
     * @param onDiscard told when a tensor is deleted, expires or is replaced whole
     * @throws UnusableStorageException if the folder cannot, or must not, be used
     */
    public static Storage open(Path root, InstantSource clock, Consumer<TensorSource.Key> onDiscard) {
        try {
            DataFolder.requireLocal(root, MountTable.ofThisProcess());
        } catch (IOException failure) {
            throw unusable(root, failure);
        }
        return open(root, clock, onDiscard, UnaryOperator.identity());
    }

    /** Opens a folder on any file system, as an import of a backup must. */
    public static Storage open(
            Path root, InstantSource clock, Consumer<TensorSource.Key> onDiscard, UnaryOperator<BlobFiles> wrapFiles) {
        try {
            DataFolder folder = new DataFolder(root);
            FileChannel folderLock = folder.lock();
            Database database = null;
            try {
                requireRecords(folder);
                folder.makePrivate();
                PrivateFiles.createIfMissing(folder.database());
                FileSystemUtils.deleteRecursively(folder.root().resolve(Blob.SCRATCH_FOLDER));
                database = new SqliteDatabase(folder, new DiskReserve(folder));
                Storage storage = new Storage(
                        folderLock, database, wrapFiles.apply(new BlobFolder(folder)), null, clock, onDiscard);
                storage.recover(folder);
                return storage;
            } catch (IOException | RuntimeException failure) {
                if (database != null) {
                    database.close();
                }
                folderLock.close();
                throw failure;
            }
        } catch (IOException failure) {
            throw unusable(root, failure);
        }
    }

    private static UnusableStorageException unusable(Path root, IOException failure) {
        return new UnusableStorageException(
                "The data folder %s cannot be used (%s)."
                        .formatted(root.toAbsolutePath().normalize(), failure),
                "Name a writable one with --warpline.data-dir.");
    }

    /**
     * Opens what a cluster shares, beside any other instances. Nothing is recovered: what looks half done may be theirs.
     *
     * @param onDiscard told of what this instance deletes, expires or replaces whole
     * @throws UnusableStorageException if the database or the bucket cannot, or must not, be used
     */
    public static Storage join(Cluster cluster, Consumer<TensorSource.Key> onDiscard) {
        return join(cluster, UnaryOperator.identity(), onDiscard, UnaryOperator.identity());
    }

    /** @param clock given the database's clock, gives the one to use */
    static Storage join(
            Cluster cluster,
            UnaryOperator<InstantSource> clock,
            Consumer<TensorSource.Key> onDiscard,
            UnaryOperator<BlobFiles> wrapFiles) {
        Bucket bucket = Bucket.open(cluster.bucket());
        PostgresDatabase database = null;
        try {
            bucket.requireRights();
            database = new PostgresDatabase(cluster);
            Ownership ownership = Ownership.acquire(database, bucket);
            BlobFiles files = wrapFiles.apply(ownership.objects());
            return new Storage(() -> {}, database, files, ownership, clock.apply(database.clock()), onDiscard);
        } catch (RuntimeException failure) {
            if (database != null) {
                database.close();
            }
            bucket.close();
            throw failure instanceof Problem
                    ? new UnusableStorageException(
                            "The cluster's database or bucket cannot be used; the warning above says why.",
                            "Check warpline.cluster.*. The bucket's key must be allowed to get, put, list and delete.")
                    : failure;
        }
    }

    private static void requireRecords(DataFolder folder) {
        if (Files.exists(folder.root().resolve(Blob.FOLDER)) && !Files.exists(folder.database())) {
            throw new UnusableStorageException(
                    "The data folder %s has blobs but no %s: it is an unfinished backup, or the file was moved."
                            .formatted(folder.root(), folder.database().getFileName()),
                    "Put the file back, or use another folder.");
        }
    }

    private void recover(DataFolder folder) throws IOException {
        sweeper.markOrphansDead(Long.MAX_VALUE);
        tensors.dropScratch();
        // Made now, while the reserve's room is free: the sweep must be able to take this lock on a full disk.
        folder.createRemovalLock();
        database.hasReserve();
    }

    private void discard(TensorSource.Key piece, Consumer<TensorSource.Key> onDiscard) {
        if (ProgramPieces.isProgram(piece.name())) {
            programs.discard(piece);
        } else {
            onDiscard.accept(piece);
        }
    }

    /** Holds each tenant to a quota, from its next write on. */
    public Storage withQuota(Quota each) {
        quota = each.counting(scratch);
        return this;
    }

    /**
     * Keeps scratch tensors in what requests leave of this memory. Call it once, before any is written.
     *
     * @param dataDir where an instance of a cluster keeps those that do not fit
     */
    public Storage withMemory(HostMemory memory, Path dataDir) {
        if (ownership != null) {
            try {
                instanceFolder = InstanceFolder.claim(dataDir);
            } catch (IOException failure) {
                LOG.warn(
                        "Scratch tensors must fit in memory, since {} can't be written to: {}",
                        dataDir,
                        failure.toString());
            }
        }
        scratch.use(scratchSpace(memory));
        return this;
    }

    private ScratchSpace scratchSpace(HostMemory memory) {
        BlobFiles local = instanceFolder == null ? null : instanceFolder.files();
        return new ScratchSpace(
                memory.spare(), new SpillFiles(ownership == null ? files : local, database::hasReserve));
    }

    /** What a tenant keeps, as its quota counts it. */
    public long heldBy(String tenant) {
        return database.read(tx -> Quota.heldBy(tx, tenant)) + scratch.heldBy(tenant);
    }

    /** As {@link #heldBy}, for each tenant that keeps anything. */
    public Map<String, Long> heldByEach() {
        Map<String, Long> held = new HashMap<>(database.read(Quota::heldByEach));
        scratch.heldByEach().forEach((tenant, bytes) -> held.merge(tenant, bytes, Long::sum));
        return held;
    }

    /** Starts to expire, sweep and merge in the background. */
    public Storage withMaintenance() {
        maintenance.repeat("sweep", PeriodicTasks.USUAL_DELAY, this::sweep);
        maintenance.repeat("merge", PeriodicTasks.USUAL_DELAY, this::merge);
        if (ownership != null) {
            maintenance.repeat("check of the bucket's owner", PeriodicTasks.USUAL_DELAY, ownership::renewIfDue);
        }
        return this;
    }

    /** Removes what has expired, and the pieces and blobs that nothing refers to. */
    public void sweep() {
        tensors.expire();
        keys.expire();
        if (ownership != null) {
            sweeper.markOrphansDead(clock.millis() - MAX_WRITE_TIME.toMillis());
        }
        sweeper.sweep();
        database.trimLog();
    }

    /** Merges the pieces of the tensors that have gained some, until none needs it. */
    public void merge() {
        boolean more = true;
        while (more) {
            more = merger.mergeOnce();
        }
    }

    /** Empty for a data folder. */
    public Optional<Cluster> cluster() {
        return Optional.ofNullable(ownership).map(Ownership::cluster);
    }

    public Database database() {
        return database;
    }

    public BlobFiles files() {
        return files;
    }

    public Quota quota() {
        return quota;
    }

    public Blobs blobs() {
        return blobs;
    }

    public TensorStore tensors() {
        return tensors;
    }

    public ScratchStore scratch() {
        return scratch;
    }

    public ProgramStore programs() {
        return programs;
    }

    public IdempotencyKeys keys() {
        return keys;
    }

    @Override
    public void close() {
        maintenance.close();
        scratch.clear();
        if (instanceFolder != null) {
            Uncheck.run(instanceFolder::close);
        }
        files.close();
        database.close();
        Uncheck.run(folderLock::close);
    }
}
