package io.warpline.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.executor.ExecutorPool;
import io.warpline.executor.JobListener;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class KernelsEndpointTest {
    @Test
    void onlyAnOperatorSeesAKernelsVariant() {
        var sizing = new ExecutorPool.Sizing(2, 8, _ -> MonitoredService.BUDGET_BYTES);

        try (var pool = new ExecutorPool(List.of(new FakeGpu("cuda:0")), "", sizing, JobListener.all(List.of()))) {
            assertThat(variants(pool, Optional::empty)).containsExactly("float32");
            assertThat(variants(pool, () -> Optional.of("search"))).containsExactly("");
        }
    }

    private static List<String> variants(ExecutorPool pool, Audience audience) {
        return new KernelsEndpoint(pool, audience)
                .kernels().kernels().stream().map(it -> it.kernel().variant()).toList();
    }
}
