package io.warpline.monitor;

import io.warpline.backend.Device;
import io.warpline.backend.DeviceLostException;
import io.warpline.backend.Kernel;
import io.warpline.backend.Lane;
import io.warpline.backend.LoadedKernel;
import io.warpline.backend.Readings;
import io.warpline.backend.cpu.CpuDevices;
import io.warpline.primitive.Hints;
import io.warpline.primitive.Primitive;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The CPU, with a GPU's name and sensors. */
final class FakeGpu implements Device {
    volatile Map<Readings.Sensor, Double> sensors = Map.of();
    volatile boolean broken;

    private final Device cpu = CpuDevices.open(1).getFirst();
    private final String id;

    FakeGpu(String id) {
        this.id = id;
    }

    @Override
    public String id() {
        return id;
    }

    @Override
    public String name() {
        return "Fake \"GPU\" 80GB";
    }

    @Override
    public boolean isGpu() {
        return true;
    }

    @Override
    public long freeBytes() {
        return cpu.freeBytes();
    }

    @Override
    public Map<String, Object> properties() {
        return Map.of("maxBlockSize", List.of(1024, 1024, 64));
    }

    @Override
    public Optional<Readings> readings() {
        return Optional.of(new Readings(3, "GPU-1234", "00000000:1B:00.0", "nvidia3", sensors));
    }

    @Override
    public List<LoadedKernel> loadedKernels() {
        return List.of(new LoadedKernel("tiled", "float32", 32, 8192, 0, 256, 0.75));
    }

    @Override
    public List<String> kernelNames(Class<? extends Primitive> kind) {
        return cpu.kernelNames(kind);
    }

    @Override
    public Kernel select(Primitive primitive, Hints hints) {
        return broken ? new Faulty() : cpu.select(primitive, hints);
    }

    @Override
    public Lane openLane() {
        return cpu.openLane();
    }

    private static final class Faulty implements Kernel {
        @Override
        public String name() {
            return "faulty";
        }

        @Override
        public void load() {
            throw new DeviceLostException("an illegal address");
        }
    }
}
