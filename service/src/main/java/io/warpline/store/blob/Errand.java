package io.warpline.store.blob;

import io.warpline.store.db.IoAction;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/** Runs one piece of I/O at a time beside its owner's thread, which learns of any failure when it next waits or starts. */
public final class Errand implements AutoCloseable {
    private final Thread.Builder threads;
    private CompletableFuture<Void> last = CompletableFuture.completedFuture(null);

    public Errand(String name) {
        threads = Thread.ofPlatform().name(name).daemon();
    }

    public boolean isIdle() {
        return last.isDone();
    }

    /** Waits for the work before it first. */
    public void start(IoAction work) throws IOException {
        await();
        last = CompletableFuture.runAsync(
                () -> {
                    try {
                        work.run();
                    } catch (IOException failure) {
                        throw new UncheckedIOException(failure);
                    }
                },
                threads::start);
    }

    public void await() throws IOException {
        try {
            last.join();
        } catch (CompletionException failed) {
            switch (failed.getCause()) {
                case UncheckedIOException failure -> throw new IOException(failure.getMessage(), failure);
                case RuntimeException failure -> throw failure;
                case null, default -> throw failed;
            }
        }
    }

    /** Waits, whatever the outcome, so that what the work uses can be freed. */
    @Override
    public void close() {
        last.exceptionally(_ -> null).join();
    }
}
