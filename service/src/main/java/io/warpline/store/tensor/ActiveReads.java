package io.warpline.store.tensor;

import io.warpline.tensor.TensorSource;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * What this process's readers can see, and the sweep must therefore leave. It is kept in memory, since a read must
 * write nothing, and ends with the readers if the process dies. Other instances of a cluster cannot see it, so
 * their sweeps leave every retired piece for a while.
 */
public final class ActiveReads {
    private final Set<Read> open = ConcurrentHashMap.newKeySet();

    /**
     * A lease on every state of some tensors, which its reader narrows once it has looked at the records. Taken the
     * other way round, a sweep could come between the look and the lease.
     */
    Read begin(String tenant, Set<String> names) {
        Read lease = new Read(tenant, names);
        open.add(lease);
        return lease;
    }

    /** Whether a reader can see a piece that lasted from the tick {@code added} up to {@code retired}. */
    boolean canSee(TensorSource.Key key, long added, long retired) {
        return open.stream().anyMatch(lease -> lease.canSee(key, added, retired));
    }

    final class Read implements AutoCloseable {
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
