package io.warpline.memory;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/**
 * A number of bytes that the active tenants share equally. A request that finds no room is refused and not queued, since
 * one that waited while it held some bytes could deadlock with another. Three rules soften the shares:
 *
 * <ul>
 *   <li>A tenant's only request may borrow beyond the share, up to the whole budget.
 *   <li>If the borrower is waiting for its client when another tenant needs its own share, the transfer is ended.
 *   <li>Each tenant may always hold a little, even past the budget, so its small requests never depend on the others.
 * </ul>
 */
final class FairBudget {
    /** Far longer than a refused client is told to wait, so that its share is there when it retries. */
    private static final Duration ACTIVE_FOR = Duration.ofSeconds(10);

    /** How long a borrower's transfer may go on once another tenant needs the memory. */
    private static final Duration BORROWERS_GRACE = Duration.ofMillis(500);

    private static final Duration LONGEST_RECLAIM = Duration.ofSeconds(3);
    private static final Duration RECLAIM_POLL = Duration.ofMillis(5);
    private static final int LARGEST_MARGIN_DIVISOR = 16;
    private static final long LARGEST_FLOOR = 1 << 20;
    private static final int FLOOR_DIVISOR = 64;

    private static final class Account {
        final AtomicLong used = new AtomicLong();
        final Set<Hold> holds = ConcurrentHashMap.newKeySet();
        volatile long askedAt = System.nanoTime() - ACTIVE_FOR.toNanos();

        boolean isActive(long now) {
            return now - askedAt < ACTIVE_FOR.toNanos() || used.get() > 0;
        }
    }

    /** A hold's size at one moment, which stays the same while holds are sorted. */
    private record Sized(Hold hold, long bytes) {}

    private final long limit;
    private final long floor;
    private final AtomicLong used = new AtomicLong();
    private final Map<String, Account> accounts = new ConcurrentHashMap<>();

    FairBudget(long limit) {
        this.limit = limit;
        this.floor = Math.min(LARGEST_FLOOR, limit / FLOOR_DIVISOR);
    }

    long limit() {
        return limit;
    }

    long usedBytes() {
        return used.get();
    }

    Hold open(String tenant, Peer peer) {
        return new Hold(accounts.computeIfAbsent(tenant, _ -> new Account()), peer);
    }

    /** For brief work that is no tenant's, and so counts against no share. */
    Hold open() {
        return new Hold(new Account(), Peer.NONE);
    }

    private long share(long now) {
        int active = 0;
        for (Account account : accounts.values()) {
            active += account.isActive(now) ? 1 : 0;
        }
        return limit / Math.max(active, 1);
    }

    /** What a request must leave free beside others, so that a crowd of large requests leaves room for smaller ones. */
    private static long margin(long wanted, long limit) {
        return Math.min(wanted, limit / LARGEST_MARGIN_DIVISOR);
    }

    private static boolean fits(long wanted, long heldByOthers, long limit) {
        return heldByOthers == 0 || heldByOthers + wanted + margin(wanted, limit) <= limit;
    }

    /** The transfers to end, largest first, to free some bytes and leave each tenant its share. Empty if they can't. */
    private List<Hold> transfersToEnd(long shortfall, long share) {
        List<Hold> chosen = new ArrayList<>();
        for (Account account : accounts.values()) {
            long borrowed = account.used.get() - share;
            if (borrowed <= 0) {
                continue;
            }
            List<Sized> largestFirst = account.holds.stream()
                    .filter(hold -> hold.recalled || hold.peer.isTransferring())
                    .map(hold -> new Sized(hold, hold.held))
                    .sorted(Comparator.comparingLong(Sized::bytes).reversed())
                    .toList();
            for (Sized next : largestFirst) {
                if (borrowed > 0 && shortfall > 0) {
                    chosen.add(next.hold);
                    borrowed -= next.bytes;
                    shortfall -= next.bytes;
                }
            }
        }
        return shortfall > 0 ? List.of() : chosen;
    }

    /** What one request holds. Its owner takes and gives from one thread at a time. */
    final class Hold {
        private final Account account;
        private final Peer peer;
        private volatile long held;
        private volatile boolean recalled;

        private Hold(Account account, Peer peer) {
            this.account = account;
            this.peer = peer;
        }

        long heldBytes() {
            return held;
        }

        /** Returns whether there was room. */
        @SuppressWarnings("NonAtomicVolatileUpdate") // Other threads only read it.
        boolean take(long bytes) {
            long now = System.nanoTime();
            account.askedAt = now;
            long share = share(now);
            if (!add(account.used, bytes, share)) {
                return false;
            }
            long tenants = account.used.get();
            if (tenants <= floor) {
                used.addAndGet(bytes);
            } else if (!add(used, bytes, limit) && !(tenants <= share && reclaim(bytes, share))) {
                account.used.addAndGet(-bytes);
                return false;
            }
            held += bytes;
            account.holds.add(this);
            return true;
        }

        @SuppressWarnings("NonAtomicVolatileUpdate") // Other threads only read it.
        void give(long bytes) {
            held -= bytes;
            account.used.addAndGet(-bytes);
            used.addAndGet(-bytes);
        }

        /** Gives back all that it holds. */
        synchronized void close() {
            if (held > 0) {
                give(held);
            }
            account.holds.remove(this);
        }

        private boolean add(AtomicLong total, long bytes, long most) {
            long wanted = held + bytes;
            long before = total.getAndUpdate(sum -> fits(wanted, sum - held, most) ? sum + bytes : sum);
            return fits(wanted, before - held, most);
        }

        /** Waits a moment for borrowed bytes. The borrowers wait for their clients and not for memory, so this is safe. */
        private boolean reclaim(long bytes, long share) {
            long start = System.nanoTime();
            for (long waited = 0; waited < LONGEST_RECLAIM.toNanos(); waited = System.nanoTime() - start) {
                List<Hold> borrowers = transfersToEnd(used.get() + bytes + margin(held + bytes, limit) - limit, share);
                if (borrowers.isEmpty() && waited == 0) {
                    return add(used, bytes, limit);
                }
                if (waited >= BORROWERS_GRACE.toNanos()) {
                    borrowers.forEach(Hold::recall);
                }
                LockSupport.parkNanos(RECLAIM_POLL.toNanos());
                if (add(used, bytes, limit)) {
                    return true;
                }
            }
            return false;
        }

        /** Once it is closed, its connection may be serving another request. */
        private synchronized void recall() {
            if (!recalled && held > 0) {
                recalled = true;
                peer.endTransfer();
            }
        }
    }
}
