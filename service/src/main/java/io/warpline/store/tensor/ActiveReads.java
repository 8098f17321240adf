package io.warpline.store.tensor;

import io.warpline.tensor.TensorSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The versions that this process is reading, whose pieces the sweep must leave. They are tracked in memory, since a
 * read must write nothing. Other instances of a cluster cannot see them, so their sweeps leave every retired piece for
 * a grace period.
 */
public final class ActiveReads {
    private final Set<Read> open = ConcurrentHashMap.newKeySet();

    /**
     * Protects every version of some tensors. The reader narrows that to one tick after it has read the records. In the
     * other order, a sweep could come between the two steps.
     */
    public Read begin(String tenant, Set<String> names) {
        Read read = new Read(tenant, names);
        open.add(read);
        return read;
    }

    /** Whether a reader can see a piece that lasted from the tick {@code added} up to {@code retired}. */
    boolean canSee(TensorSource.Key key, long added, long retired) {
        return open.stream().anyMatch(read -> read.canSee(key, added, retired));
    }

    public final class Read implements AutoCloseable {
        private static final long ANY = -1;

        private final String tenant;
        private final Set<String> names;
        private volatile long tick = ANY;

        private Read(String tenant, Set<String> names) {
            this.tenant = tenant;
            this.names = Set.copyOf(names);
        }

        void narrowTo(long seen) {
            tick = seen;
        }

        private boolean canSee(TensorSource.Key key, long added, long retired) {
            long seen = tick;
            return tenant.equals(key.tenant())
                    && names.contains(key.name())
                    && (seen == ANY || (added <= seen && seen < retired));
        }

        @Override
        public void close() {
            open.remove(this);
        }
    }
}
