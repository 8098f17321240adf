package io.warpline.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class BoundedReadTest {
    @Test
    void aReadThatHangsOrFailsGivesNothingAndALaterOneIsTriedAfresh() {
        var answer = new CompletableFuture<Integer>();
        var reads = new AtomicInteger();
        var read = new BoundedRead<>(() -> reads.incrementAndGet() == 1 ? answer.join() : 7);

        assertThat(read.get()).isEmpty();
        answer.completeExceptionally(new IllegalStateException("the database is down"));

        assertThat(read.get().or(read::get)).contains(7);
    }
}
