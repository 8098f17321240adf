package io.warpline.format.table;

import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;

/** Runs numbered tasks on the calling thread and on the idle threads of the common pool. */
public final class Tasks {
    /** More would gain little, since decoding is bound by memory, and each holds buffers. */
    public static final int THREADS = Math.min(8, Runtime.getRuntime().availableProcessors());

    private Tasks() {}

    /**
     * Throws the failure of the first task that fails. Unlike a parallel stream, it does so only when all threads have
     * stopped, so the caller may then free the memory that they used.
     */
    public static void runAll(long count, LongConsumer task) {
        AtomicLong next = new AtomicLong();
        ConcurrentSkipListMap<Long, Throwable> failures = new ConcurrentSkipListMap<>();
        IntStream.range(0, (int) Math.min(count, THREADS)).parallel().forEach(_ -> {
            for (long mine; failures.isEmpty() && (mine = next.getAndIncrement()) < count; ) {
                try {
                    task.accept(mine);
                } catch (RuntimeException | Error failure) {
                    failures.put(mine, failure);
                }
            }
        });
        for (Throwable failure : failures.values()) {
            if (failure instanceof Error error) {
                throw error;
            }
            throw (RuntimeException) failure;
        }
    }
}
