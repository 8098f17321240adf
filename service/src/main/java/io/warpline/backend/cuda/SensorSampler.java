package io.warpline.backend.cuda;

import io.warpline.backend.Readings;
import java.time.Duration;
import java.util.function.Supplier;

/** Reads a GPU's sensors in the background, because a reading takes milliseconds and may hang with its card. */
final class SensorSampler implements AutoCloseable {
    private static final Duration PERIOD = Duration.ofSeconds(1);

    private final Supplier<Readings> sensors;
    private final Thread thread;
    private volatile Readings latest;

    SensorSampler(String deviceId, Supplier<Readings> sensors) {
        this.sensors = sensors;
        latest = sensors.get();
        thread = Thread.ofPlatform().name(deviceId + "-sensors").daemon().start(this::sampleUntilClosed);
    }

    private void sampleUntilClosed() {
        try {
            while (true) {
                Thread.sleep(PERIOD);
                latest = sensors.get();
            }
        } catch (InterruptedException closed) {
            Thread.currentThread().interrupt();
        }
    }

    Readings latest() {
        return latest;
    }

    @Override
    public void close() {
        thread.interrupt();
    }
}
