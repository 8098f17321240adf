package io.warpline.executor;

import java.util.concurrent.locks.ReentrantLock;

/**
 * A lock that spins briefly before it parks, for critical sections of a few microseconds. Waking a parked thread can
 * take a hundred, so parked threads would form a convoy that moves at that pace, however briefly the lock is held.
 * docs/performance/serving.md has the measured gain.
 */
final class SpinningLock extends ReentrantLock {
    private static final long serialVersionUID = 1;
    private static final long SPIN_NANOS = 50_000;

    @Override
    public void lock() {
        if (tryLock()) {
            return;
        }
        for (long start = System.nanoTime(); System.nanoTime() - start < SPIN_NANOS; Thread.onSpinWait()) {
            if (!isLocked() && tryLock()) {
                return;
            }
        }
        super.lock();
    }
}
