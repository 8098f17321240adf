package io.warpline.memory;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.problem.Code;
import org.junit.jupiter.api.Test;

class HeapAllowanceTest {
    private static final int LIMIT = 1 << 20;

    private final HostMemory host = new HostMemory(1, LIMIT);

    @Test
    void whileItIsFullOnlySmallRequestsPass() {
        HostMemory.Scope first = host.openScope("a");
        first.useHeap(LIMIT);

        host.openScope("a").useHeap(20_000);
        assertThatThrownBy(() -> host.openScope("a").useHeap(100_000))
                .hasFieldOrPropertyWithValue("code", Code.MEMORY_FULL);

        first.close();
        host.openScope("a").useHeap(LIMIT);
    }

    @Test
    void aTenantsCrowdLeavesAnotherItsShare() {
        host.openScope("b").useHeap(LIMIT / 16);
        host.openScope("a").useHeap(LIMIT / 4);

        assertThatThrownBy(() -> host.openScope("a").useHeap(LIMIT / 4))
                .hasFieldOrPropertyWithValue("code", Code.MEMORY_FULL);
        host.openScope("b").useHeap(LIMIT / 4);
    }

    @Test
    void aRequestThatCanNeverFitIsToldSo() {
        assertThatThrownBy(() -> host.openScope("a").useHeap(2 * LIMIT))
                .hasFieldOrPropertyWithValue("code", Code.TOO_LARGE)
                .hasMessageContaining("1048576");
    }
}
