package io.warpline.backend.cpu;

import io.warpline.backend.Device;
import io.warpline.backend.cpu.blas.OpenBlas;
import java.io.IOException;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Opens the CPU as one device, or as several that share its cores and memory. */
public final class CpuDevices {
    private CpuDevices() {}

    /** Devices named {@code cpu}, {@code cpu:1} and so on. */
    public static List<Device> open(int count) {
        try {
            OpenBlas blas = OpenBlas.shared();
            return open(count, blas, blas.description());
        } catch (IOException | IllegalArgumentException failure) {
            return open(count, null, "none, so plain Java multiplies matrices: " + failure.getMessage());
        }
    }

    /** A device for small work while planning, which loads no library. */
    public static Device withoutBlas() {
        return new CpuDevice("cpu", null, "none");
    }

    static List<Device> open(int count, @Nullable OpenBlas blas, String blasNote) {
        return IntStream.range(0, count)
                .<Device>mapToObj(index -> new CpuDevice(index == 0 ? "cpu" : "cpu:" + index, blas, blasNote))
                .toList();
    }
}
