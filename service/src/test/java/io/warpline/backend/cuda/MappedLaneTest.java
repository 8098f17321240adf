package io.warpline.backend.cuda;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import io.warpline.backend.DeviceMemory;
import io.warpline.backend.Lane;
import io.warpline.backend.cpu.CpuDevices;
import io.warpline.plan.Graphs;
import io.warpline.plan.Plan;
import io.warpline.primitive.Elementwise;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class MappedLaneTest {
    private final List<String> calls = new ArrayList<>();
    private final MemorySegment pageLocked = Arena.ofAuto().allocate(1024, 256);
    private final Lane lane = new MappedLane(
            (Lane) Proxy.newProxyInstance(Lane.class.getClassLoader(), new Class<?>[] {Lane.class}, (_, method, _) -> {
                calls.add(method.getName());
                if (method.getName().equals("drain")) {
                    pageLocked.asSlice(256, 2).fill((byte) 9); // what the kernel writes is there only now
                }
                return null;
            }),
            pageLocked);

    @Test
    void aJobLaunchesAndWaitsOnceAndNothingElse() {
        byte[] result = new byte[2];
        DeviceMemory input = lane.allocate(3);
        DeviceMemory output = lane.allocate(2);
        lane.upload(MemorySegment.ofArray(new byte[] {1, 2, 3}), input);
        lane.mark().close();
        var _ = lane.run(() -> "kernel", null);
        lane.download(output, MemorySegment.ofArray(result));
        lane.mark().await();
        lane.drain();

        assertThat(pageLocked.asSlice(0, 3).toArray(JAVA_BYTE)).containsExactly(1, 2, 3);
        assertThat(result).containsExactly(9, 9);
        assertThat(calls).containsExactly("run", "drain");
        assertThatIndexOutOfBoundsException().isThrownBy(() -> lane.allocate(513));
    }

    @Test
    void onlyOneSmallElementwisePassWithNoNamedKernelRunsThere() {
        assertThat(suits("{'id': 's', 'op': 'add', 'a': 'x', 'b': 'y'}")).isTrue();
        assertThat(suits("{'id': 's', 'op': 'add', 'a': 'x', 'b': 'y', 'kernel': '%s'}"
                        .formatted(CpuDevices.open(1)
                                .getFirst()
                                .kernelNames(Elementwise.class)
                                .getFirst())))
                .isFalse();
        assertThat(suits("{'id': 's', 'op': 'sum', 'x': 'x'}")).isFalse();
        assertThat(suits("{'id': 's', 'op': 'concat', 'arrays': ['x', 'y']}")).isFalse();
        assertThat(suits("{'id': 's', 'op': 'full', 'shape': 16385, 'value': 1}"))
                .isFalse();
    }

    private static boolean suits(String step) {
        return Plan.of(Graphs.steps(step).graph(), CpuDevices.open(1).getFirst(), 1 << 20)
                .suitsHostMemory();
    }
}
