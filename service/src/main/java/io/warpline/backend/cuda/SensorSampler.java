package io.warpline.backend.cuda;

import io.warpline.backend.Readings;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** Reads a GPU's sensors in the background, because a reading takes milliseconds and may hang with its card. */
final class SensorSampler implements AutoCloseable {
    private final ScheduledExecutorService timer;
    private volatile Readings latest;

    SensorSampler(String deviceId, Supplier<Readings> sensors) {
        latest = sensors.get();
        timer = Executors.newSingleThreadScheduledExecutor(
                Thread.ofPlatform().name(deviceId + "-sensors").daemon().factory());
        Runnable sample = () -> latest = sensors.get();
        var _ = timer.scheduleWithFixedDelay(sample, 1, 1, TimeUnit.SECONDS);
    }

    Readings latest() {
        return latest;
    }

    @Override
    public void close() {
        timer.shutdownNow();
    }
}
