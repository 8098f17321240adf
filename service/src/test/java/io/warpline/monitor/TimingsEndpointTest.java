package io.warpline.monitor;

import static org.assertj.core.api.Assertions.assertThat;

import io.warpline.executor.JobListener;
import io.warpline.executor.Phase;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class TimingsEndpointTest {
    private final TimingsEndpoint endpoint = new TimingsEndpoint(Optional::empty);

    @Test
    void givesPercentilesByNearestRank() {
        for (int ms = 100; ms >= 1; ms--) {
            record(ms);
        }

        assertThat(only().phases().get("compute")).isEqualTo(new TimingsEndpoint.Spread(50, 95, 100));
    }

    @Test
    void forgetsAllButTheLatestJobs() {
        record(1000);
        for (int job = 0; job < TimingsEndpoint.WINDOW; job++) {
            record(2);
        }

        assertThat(only().jobs()).isEqualTo(TimingsEndpoint.WINDOW + 1);
        assertThat(only().samples()).isEqualTo(TimingsEndpoint.WINDOW);
        assertThat(only().phases().get("compute").maxMs()).isEqualTo(2);
    }

    private void record(long ms) {
        endpoint.succeeded(new JobListener.Success(
                "a", "id", "add", "cpu", Map.of(Phase.COMPUTE, ms * 1_000_000), List.of(), 0, 0, 1));
    }

    private TimingsEndpoint.Entry only() {
        assertThat(endpoint.timings().timings()).hasSize(1);
        return endpoint.timings().timings().getFirst();
    }
}
