package io.warpline.job;

import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;

/** The long polls that wait for jobs to end. */
final class LongPolls {
    private final Set<Poll> polls = ConcurrentHashMap.newKeySet();
    private volatile boolean released;

    /** Open a poll before reading the job, so that the job's end cannot fall between the read and the wait. */
    Poll open(String id) {
        Poll poll = new Poll(id);
        polls.add(poll);
        if (released) {
            poll.ended.countDown();
        }
        return poll;
    }

    Set<String> watchedIds() {
        return polls.stream().map(poll -> poll.id).collect(Collectors.toSet());
    }

    void finished(String id) {
        polls.stream().filter(poll -> poll.id.equals(id)).forEach(poll -> poll.ended.countDown());
    }

    /** Ends every wait, now and later, so that none holds up a shutdown. */
    void releaseAll() {
        released = true;
        polls.forEach(poll -> poll.ended.countDown());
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
            polls.remove(this);
        }
    }
}
