package io.warpline.store;

import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;

import io.warpline.store.blob.Content;
import io.warpline.store.db.Database.Write;
import io.warpline.store.tensor.Precondition;
import io.warpline.store.tensor.Retention;
import io.warpline.store.tensor.Snapshot;
import io.warpline.store.tensor.TensorInfo;
import io.warpline.store.tensor.TensorStore;
import io.warpline.tensor.DType;
import io.warpline.tensor.HostAllocator;
import io.warpline.tensor.HostTensor;
import io.warpline.tensor.Shape;
import io.warpline.tensor.TensorSource;
import io.warpline.tensor.TensorType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** Opens storage for a test, with helpers for int32 matrices, a clock that the test moves, and no background work. */
public final class StoreFixture implements AutoCloseable {
    public static final String TENANT = "a";
    public static final HostAllocator MEMORY = bytes -> Arena.ofAuto().allocate(bytes, 16);

    public final StorageLocation location;
    public final Storage storage;
    public final TensorStore tensors;
    public final List<TensorSource.Key> discarded = new ArrayList<>();
    public volatile ObservedBlobFiles.Observer observer = step -> {};
    private volatile Duration ahead = Duration.ZERO;

    public StoreFixture(Path root) {
        this(new StorageLocation.Folder(root));
    }

    public StoreFixture(StorageLocation location) {
        this.location = location;
        storage = location.open(() -> Instant.now().plus(ahead), discarded::add, step -> observer.at(step));
        tensors = storage.tensors();
    }

    public static TensorSource.Key key(String name) {
        return new TensorSource.Key(TENANT, name);
    }

    public static HostTensor matrix(int columns, int... values) {
        HostTensor matrix =
                HostTensor.allocate(new TensorType(DType.INT32, Shape.of(values.length / columns, columns)), MEMORY);
        matrix.data().copyFrom(MemorySegment.ofArray(values));
        return matrix;
    }

    public static HostTensor indices(long... rows) {
        return new HostTensor(new TensorType(DType.INT64, Shape.of(rows.length)), MemorySegment.ofArray(rows));
    }

    public static int[] values(TensorSource tensor) {
        int[] values = new int[(int) tensor.type().shape().size()];
        tensor.read(into(values));
        return values;
    }

    public static int[] values(HostTensor tensor) {
        return tensor.data().toArray(JAVA_INT_UNALIGNED);
    }

    public static TensorSource.Sink into(int[] values) {
        return (offset, bytes) -> MemorySegment.ofArray(values).asSlice(offset).copyFrom(bytes);
    }

    public void pass(Duration time) {
        ahead = ahead.plus(time);
    }

    public TensorInfo put(String name, HostTensor value) {
        return put(name, value, Retention.LASTING, Precondition.NONE);
    }

    public TensorInfo put(String name, HostTensor value, Retention retention, Precondition condition) {
        return commit(storage, tensors.stagePut(key(name), Content.of(value), retention, condition))
                .info();
    }

    public TensorStore.Written append(String name, HostTensor rows) {
        return commit(storage, tensors.stageAppend(tensors.info(key(name)), Content.of(rows), Precondition.NONE));
    }

    public TensorStore.Written update(String name, HostTensor indices, HostTensor values) {
        return commit(storage, tensors.stageUpdate(tensors.info(key(name)), indices, values, Precondition.NONE));
    }

    public void delete(String name) {
        delete(storage, key(name));
    }

    public static void delete(Storage storage, TensorSource.Key key) {
        storage.database().change(Write.FREEING, tx -> storage.tensors().delete(tx, key, Precondition.NONE));
    }

    /** Commits a write on its own, and closes it. */
    public static TensorStore.Written commit(Storage storage, TensorStore.Staged write) {
        try (write) {
            return storage.database().write(write.kind(), write::commit);
        }
    }

    public Snapshot snapshot(String name) {
        return tensors.snapshot(TENANT, Set.of(name));
    }

    /** Null if there is no such tensor. */
    public int[] read(String name) {
        try (Snapshot snapshot = snapshot(name)) {
            return snapshot.source(name).map(StoreFixture::values).orElse(null);
        }
    }

    public long count(String table) {
        return storage.database()
                .read(tx -> tx.sql("select count(*) from " + table)
                        .query(Long.class)
                        .single());
    }

    public List<String> files() {
        return location.files();
    }

    @Override
    public void close() {
        storage.close();
    }
}
