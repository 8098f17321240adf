package io.warpline;

import io.warpline.backend.DeviceLostException;
import io.warpline.executor.CuedDevice;
import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import io.warpline.primitive.ThreadMap;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Primary;

/** The service on a CPU device that takes the cues of checks/faults/kernels/hello/thread_map.cu. No scan finds it. */
class SabotagedWarpline {
    private static final int FAULTING = 13;
    private static final int LINGERING = 7;

    public static void main(String[] arguments) {
        System.setProperty("spring.main.sources", SabotagedWarpline.class.getName());
        // The launcher's own -jar and its path come first.
        Warpline.main(Arrays.stream(arguments)
                .dropWhile(it -> !it.startsWith("--server."))
                .toArray(String[]::new));
    }

    @Bean
    @Primary
    ExecutorPool sabotagedPool(List<JobListener> listeners) {
        CuedDevice device = new CuedDevice("cpu");
        device.cueByPrimitive = (primitive, bindings) -> {
            if (primitive instanceof ThreadMap map) {
                if (map.block().x() == FAULTING) {
                    throw new DeviceLostException("an illegal address, on cue");
                }
                Instant end = Instant.now().plusSeconds(map.block().x() == LINGERING ? 120 : 2);
                while (Instant.now().isBefore(end)) {
                    bindings.checkpoint();
                    LockSupport.parkNanos(Duration.ofMillis(10).toNanos());
                }
            }
        };
        var sizing = new ExecutorPool.Sizing(8, 100, _ -> 1 << 26);
        return new ExecutorPool(List.of(device), "", sizing, JobListener.all(listeners));
    }
}
