package io.warpline;

import io.warpline.backend.Device;
import io.warpline.executor.DeviceExecutor;
import io.warpline.executor.ExecutorPool;
import io.warpline.memory.HostMemory;
import io.warpline.warmup.WarmUp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.annotation.Profile;
import org.springframework.context.event.EventListener;
import org.springframework.stereotype.Component;

/** Runs the warm-up in the background once the service is ready, and ends it before the devices close. */
@Component
@Profile("!" + PrivateInstance.PROFILE)
class WarmUpThread implements DisposableBean {
    private static final Logger LOG = LoggerFactory.getLogger(WarmUpThread.class);
    private static final Duration LONGEST_STOP = Duration.ofSeconds(10);

    private final ExecutorPool pool;
    private final HostMemory memory;
    private final LatestJob latestJob;
    private final List<Device> devices;
    private final boolean wanted;
    private final Thread thread = Thread.ofPlatform().name("warm-up").daemon().unstarted(this::warmUp);
    private volatile boolean stopping;

    WarmUpThread(Settings settings, ExecutorPool pool, HostMemory memory, LatestJob latestJob) {
        this.latestJob = latestJob;
        this.pool = pool;
        this.memory = memory;
        devices = pool.serving().stream().map(DeviceExecutor::device).toList();
        wanted = Objects.requireNonNullElse(settings.warmUp(), devices.stream().anyMatch(Device::isGpu));
    }

    @EventListener(ApplicationReadyEvent.class)
    void start() {
        if (wanted) {
            thread.start();
        }
    }

    private void warmUp() {
        long start = System.nanoTime();
        try (PrivateInstance instance = PrivateInstance.start(pool, memory)) {
            new WarmUp(instance.url(), instance.key(), instance::renewThreads, latestJob::isRecent, () -> stopping)
                    .run(devices.stream().map(Device::id).toList());
        } catch (IOException | RuntimeException failure) {
            LOG.warn("The warm-up ended early, so the first calls may be slow: {}", failure.toString());
            return;
        }
        if (!stopping) {
            LOG.info(
                    "Warmed up in {} ms.",
                    Duration.ofNanos(System.nanoTime() - start).toMillis());
        }
    }

    @Override
    public void destroy() throws InterruptedException {
        stopping = true;
        if (thread.isAlive()) {
            thread.join(LONGEST_STOP);
        }
    }
}
