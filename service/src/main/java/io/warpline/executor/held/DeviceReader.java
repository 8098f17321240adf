package io.warpline.executor.held;

import io.warpline.backend.DeviceLostException;
import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Lane;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import java.util.function.Function;

/** Downloads held results for any thread. It has a lane of its own, so that no read waits for a job. */
public final class DeviceReader implements AutoCloseable {
    private final Lane lane;
    private final ExecutorService thread;
    private final Function<Throwable, Problem> onLoss;

    /**
     * Takes over a lane that has drained.
     *
     * @param onLoss takes the device out of service, and says what to tell the caller
     */
    public DeviceReader(String deviceId, Lane lane, Function<Throwable, Problem> onLoss) {
        this.lane = lane;
        this.onLoss = onLoss;
        this.thread = Executors.newSingleThreadExecutor(
                Thread.ofPlatform().name(deviceId + "-reader").daemon().factory());
    }

    /** An interrupt does not end the wait, since the caller would then free memory that is being written. */
    void download(DeviceMemory from, MemorySegment to) {
        try {
            CompletableFuture.runAsync(
                            () -> {
                                lane.adopt();
                                lane.download(from, to);
                            },
                            thread)
                    .join();
        } catch (RejectedExecutionException closed) {
            throw new Problem(Code.SHUTTING_DOWN, "the service is shutting down, and its scratch tensors end with it.");
        } catch (CompletionException failure) {
            if (failure.getCause() instanceof DeviceLostException lost) {
                throw onLoss.apply(lost);
            }
            throw failure.getCause() instanceof Problem problem ? problem : failure;
        }
    }

    /** Waits for the reads that are under way, and closes the lane. */
    @Override
    public void close() {
        if (!thread.isShutdown()) {
            thread.execute(() -> {
                lane.adopt();
                lane.close();
            });
            thread.close();
        }
    }
}
