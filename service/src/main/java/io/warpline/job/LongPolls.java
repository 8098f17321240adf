package io.warpline.job;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The long polls that wait for jobs to end. */
final class LongPolls {
    private final Set<Poll> watches = ConcurrentHashMap.newKeySet();
    private volatile boolean released;

    /** Taken before the job is looked at, so that its end cannot fall between the look and the wait. */
    Poll open(String id) {
        Poll watch = new Poll(id);
        watches.add(watch);
        if (released) {
            watch.ended.countDown();
        }
        return watch;
    }

    Set<String> watchedIds() {
        return watches.stream().map(watch -> watch.id).collect(Collectors.toSet());
    }

    void finished(String id) {
        watches.stream().filter(watch -> watch.id.equals(id)).forEach(watch -> watch.ended.countDown());
    }

    /** Ends every wait, now and later, so that none holds up a shutdown. */
    void releaseAll() {
        released = true;
        watches.forEach(watch -> watch.ended.countDown());
    }

    final class Poll implements AutoCloseable {
        private final String id;
        private final CountDownLatch ended = new CountDownLatch(1);

        private Poll(String id) {
            this.id = id;
        }

        void await(Duration longest) {
            try {
                var _ = ended.await(longest.toNanos(), TimeUnit.NANOSECONDS);
            } catch (InterruptedException _) {
                Thread.currentThread().interrupt();
            }
        }

        @Override
        public void close() {
            watches.remove(this);
        }
    }
}
