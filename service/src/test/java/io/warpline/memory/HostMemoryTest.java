package io.warpline.memory;

import static io.warpline.executor.PoolFixture.MIB;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.warpline.executor.PoolFixture;
import io.warpline.problem.Problem;
import java.lang.foreign.MemorySegment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class HostMemoryTest {
    private final HostMemory host = new HostMemory(1600);
    private final List<HostMemory.Scope> open = new ArrayList<>();

    @AfterEach
    void closeAll() {
        open.forEach(HostMemory.Scope::close);
        assertThat(host.usedBytes()).isZero();
    }

    @Test
    void aCrowdLeavesRoomForSmallerRequests() {
        assertThat(flood("a", 100)).isEqualTo(15);
        assertThat(request("a", 50).byteSize()).isEqualTo(50);
    }

    @Test
    void aTenantThatWasRefusedFindsItsShareWhenItRetries() {
        flood("a", 100);
        assertThatThrownBy(() -> request("b", 700)).hasMessageContaining("retry");
        open.forEach(HostMemory.Scope::close);
        assertThat(flood("a", 100)).isEqualTo(7);
        assertThat(request("b", 700).byteSize()).isEqualTo(700);
    }

    @Test
    void aRequestThatIsAloneMayHaveItAll() {
        request("a", 1);
        open.forEach(HostMemory.Scope::close);
        assertThat(request("b", 1600).byteSize()).isEqualTo(1600);
    }

    @Test
    void everyTenantMayHoldALittleWhateverTheOthersHold() {
        request("a", 1600);
        assertThat(flood("b", 10)).isEqualTo(2);
        assertThat(flood("a", 10)).isZero();
    }

    @Test
    void retainedMemoryOutlastsItsScope() {
        request("a", 100);
        Runnable release = open.getLast().retain();
        open.getLast().close();
        assertThat(host.usedBytes()).isEqualTo(100);
        release.run();
    }

    @Test
    void aKeptBlockGoesOnlyToTheTenantThatLeftIt() {
        var pool = new BlockPool(() -> 100 * MIB, Duration.ofMinutes(1));
        MemorySegment left = pool.take("a", 2 * MIB - 5).fill((byte) 7);
        pool.give("a", left);
        assertThat(pool.take("b", 2 * MIB).toArray(JAVA_BYTE)).isEqualTo(new byte[(int) (2 * MIB)]);
        assertThat(pool.take("a", 2 * MIB - 100).address()).isEqualTo(left.address());
        assertThat(pool.keptBytes()).isZero();
    }

    @Test
    void keptBlocksMakeWayForRequests() {
        var room = new AtomicLong(2 * MIB);
        var pool = new BlockPool(room::get, Duration.ofMinutes(1));
        List.of(pool.take("a", MIB), pool.take("a", MIB), pool.take("a", MIB)).forEach(it -> pool.give("a", it));
        assertThat(pool.keptBytes()).isEqualTo(2 * MIB);
        room.set(2 * MIB - 8);
        pool.give("b", pool.take("b", 8));
        assertThat(pool.keptBytes()).isEqualTo(MIB);
    }

    @Test
    void keptBlocksGoBackToTheSystemInTime() {
        var pool = new BlockPool(() -> 100 * MIB, Duration.ofMillis(10));
        pool.give("a", pool.take("a", MIB));
        PoolFixture.until(() -> pool.keptBytes() == 0);
    }

    private MemorySegment request(String tenant, long bytes) {
        open.add(host.openScope(tenant));
        return open.getLast().allocate(bytes);
    }

    /** How many requests get in. */
    private int flood(String tenant, long bytes) {
        for (int admitted = 0; ; admitted++) {
            try {
                request(tenant, bytes);
            } catch (Problem refused) {
                return admitted;
            }
        }
    }
}
