package io.warpline.store.blob;

import io.warpline.format.binary.Safetensors;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.store.db.Database;
import io.warpline.store.db.Database.Write;
import io.warpline.store.db.Transaction;
import io.warpline.tensor.TensorType;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.time.InstantSource;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.function.Consumer;

/**
 * Writes and opens blobs, which are immutable safetensors files. A blob is recorded as pending, then written and
 * synced, and then its owner makes it live. So a crash leaves either a whole live blob, or a pending one that is swept.
 */
public final class Blobs {
    private final Database database;
    private final BlobFiles files;
    private final Sweeper sweeper;
    private final InstantSource clock;

    public Blobs(Database database, BlobFiles files, Sweeper sweeper, InstantSource clock) {
        this.database = database;
        this.files = files;
        this.sweeper = sweeper;
        this.clock = clock;
    }

    /** The memory that the write of a blob of some size holds while it runs. */
    public long bufferBytesFor(long bytes) {
        return BlobWriter.bufferBytesFor(bytes) + files.bufferBytesFor(bytes);
    }

    /** A check, such as the quota, that may refuse a blob. It runs in the transaction that records the blob. */
    @FunctionalInterface
    public interface Admission {
        /** Admits every blob. Merges use it, since no client asked for them. */
        Admission ALWAYS = (_, _) -> {};

        void check(Transaction tx, long bytes);
    }

    /**
     * Writes a blob, which stays pending until its owner makes it live.
     *
     * @param labels what it belongs to, for a person who has only the file
     * @throws Problem if the disk is full, or {@code admission} refuses it
     */
    public StagedBlob stage(
            String tenant, Map<String, String> labels, SequencedMap<String, Content> members, Admission admission) {
        SequencedMap<String, TensorType> types = new LinkedHashMap<>();
        members.forEach((name, content) -> types.put(name, content.type()));
        Map<String, String> metadata = new LinkedHashMap<>(labels);
        metadata.put("tenant", tenant);
        byte[] header = Safetensors.header(types, metadata);
        long bytes = header.length
                + types.values().stream().mapToLong(TensorType::bytes).sum();

        requireRoom(bytes);
        String path = Blob.newPath();
        recordIntent(tx -> {
            admission.check(tx, bytes);
            tx.sql("""
                        insert into blobs (path, tenant, state, bytes, block_bytes, staged_at)
                        values (?, ?, 'pending', ?, ?, ?)""")
                    .params(path, tenant, bytes, Blob.blockBytesFor(bytes), clock.millis())
                    .update();
        });
        try {
            return new StagedBlob(write(path, bytes, header, members), sweeper);
        } catch (IOException failure) {
            RuntimeException reported =
                    files.isDiskFull(failure) ? Database.diskFull() : new UncheckedIOException(failure);
            giveUp(path, reported);
            throw reported;
        } catch (RuntimeException | Error failure) {
            giveUp(path, failure);
            throw failure;
        }
    }

    /** What a tenant has deleted counts against it until the sweep, so it is swept before the tenant is refused. */
    private void recordIntent(Consumer<Transaction> intent) {
        try {
            database.change(Write.ADDING, intent);
        } catch (Problem refusal) {
            if (refusal.code() != Code.QUOTA_FULL) {
                throw refusal;
            }
            sweeper.sweep();
            database.change(Write.ADDING, intent);
        }
    }

    private void requireRoom(long bytes) {
        if (hasRoom(bytes)) {
            return;
        }
        sweeper.sweep();
        if (!hasRoom(bytes)) {
            throw new Problem(
                    Code.STORAGE_FULL,
                    "this needs %s of the service's disk, which has %s free; delete tensors, programs or jobs, or make room, and retry."
                            .formatted(Problem.bytes(bytes), Problem.bytes(files.freeBytes())));
        }
    }

    private boolean hasRoom(long bytes) {
        return database.hasReserve() && bytes <= files.freeBytes();
    }

    private Blob write(String path, long bytes, byte[] header, SequencedMap<String, Content> members)
            throws IOException {
        try (BlobFiles.Output output = files.create(path, bytes);
                BlobWriter writer = new BlobWriter(path, bytes, output)) {
            MemorySegment opening = MemorySegment.ofArray(header);
            writer.write(header.length, (at, into) -> MemorySegment.copy(opening, at, into, 0, into.byteSize()));
            for (String name : Safetensors.members(header).keySet()) {
                Content member = Objects.requireNonNull(members.get(name));
                writer.write(member.type().bytes(), member.bytes());
            }
            Blob blob = writer.finish();
            output.sync();
            return blob;
        }
    }

    /** Removes the file of a failed write at once, which is safe because no commit can refer to it. */
    private void giveUp(String path, Throwable cause) {
        sweeper.abandon(path);
        try {
            files.remove(List.of(path));
        } catch (IOException | Problem leftToTheSweep) {
            cause.addSuppressed(leftToTheSweep);
        }
    }

    /** Opens a blob for reading. {@code owner} is what users know the data as, for the message if it is damaged. */
    public OpenBlob open(Blob blob, String owner) {
        return new OpenBlob(files, blob, owner);
    }

    /** As {@link #open}, for a caller that knows where its bytes lie, and so need not parse the header. */
    public BlobReader reader(Blob blob, String owner) {
        return new BlobReader(files, blob, owner);
    }

    public boolean isLive(String path) {
        return findLive(path).isPresent();
    }

    /** As {@link #open}, but empty if the blob is no longer live. */
    public Optional<OpenBlob> openIfLive(String path, String owner) {
        try {
            return findLive(path).map(blob -> open(blob, owner));
        } catch (Problem damaged) {
            if (damaged.code() == Code.DATA_DAMAGED && !isLive(path)) {
                return Optional.empty();
            }
            throw damaged;
        }
    }

    private Optional<Blob> findLive(String path) {
        return database.read(tx -> tx.sql("select " + Blob.COLUMNS + " from blobs where path = ? and state = 'live'")
                .param(path)
                .query((row, number) -> Blob.from(row))
                .optional());
    }

    /** Marks a blob as dead, for the sweep. Call it in the transaction that removes the reference to it. */
    public static void release(Transaction tx, String path) {
        tx.sql("update blobs set state = 'dead' where path = ?").param(path).update();
    }
}
