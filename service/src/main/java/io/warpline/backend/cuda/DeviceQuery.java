package io.warpline.backend.cuda;

import io.warpline.backend.cuda.driver.Attribute;
import io.warpline.backend.cuda.driver.Blas;
import io.warpline.backend.cuda.driver.Driver;
import io.warpline.backend.cuda.driver.Gpu;
import io.warpline.backend.cuda.driver.Nvml;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.launch.Target;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;

/** All that NVIDIA's deviceQuery sample prints about a GPU, and the libraries that serve it. */
final class DeviceQuery {
    private static final List<String> COMPUTE_MODES =
            List.of("default", "exclusive", "prohibited", "exclusive process");

    private final Gpu gpu;
    private final Map<String, Object> facts = new LinkedHashMap<>();

    private DeviceQuery(Gpu gpu) {
        this.gpu = gpu;
    }

    /** @param blasVersion empty if cuBLAS does not serve this GPU */
    static Map<String, Object> describe(Gpu gpu, Toolkit toolkit, Nvrtc nvrtc, Optional<String> blasVersion) {
        DeviceQuery query = new DeviceQuery(gpu);
        query.chip();
        query.memory();
        query.limits();
        query.features();
        query.place(toolkit.driver());
        query.libraries(toolkit, nvrtc, blasVersion);
        return Collections.unmodifiableMap(query.facts);
    }

    private void chip() {
        facts.put("uuid", gpu.uuid());
        facts.put("computeCapability", gpu.computeCapability().toString());
        number("multiprocessors", Attribute.MULTIPROCESSOR_COUNT);
        int cores = Target.coresPerMultiprocessor(gpu.computeCapability());
        facts.put("coresPerMultiprocessor", cores);
        facts.put("cudaCores", cores * gpu.get(Attribute.MULTIPROCESSOR_COUNT));
        facts.put("maxClockMhz", gpu.get(Attribute.CLOCK_RATE) / 1000);
        number("float32ToFloat64Ratio", Attribute.SINGLE_TO_DOUBLE_PRECISION_PERF_RATIO);
    }

    private void memory() {
        facts.put("totalMemoryBytes", gpu.totalBytes());
        facts.put("memoryClockMhz", gpu.get(Attribute.MEMORY_CLOCK_RATE) / 1000);
        number("memoryBusWidthBits", Attribute.GLOBAL_MEMORY_BUS_WIDTH);
        number("l2CacheBytes", Attribute.L2_CACHE_SIZE);
        number("constantMemoryBytes", Attribute.TOTAL_CONSTANT_MEMORY);
        number("sharedMemoryPerBlockBytes", Attribute.MAX_SHARED_MEMORY_PER_BLOCK);
        number("sharedMemoryPerBlockOptInBytes", Attribute.MAX_SHARED_MEMORY_PER_BLOCK_OPTIN);
        number("sharedMemoryPerMultiprocessorBytes", Attribute.MAX_SHARED_MEMORY_PER_MULTIPROCESSOR);
        number("registersPerBlock", Attribute.MAX_REGISTERS_PER_BLOCK);
        number("registersPerMultiprocessor", Attribute.MAX_REGISTERS_PER_MULTIPROCESSOR);
    }

    private void limits() {
        number("warpSize", Attribute.WARP_SIZE);
        number("maxThreadsPerMultiprocessor", Attribute.MAX_THREADS_PER_MULTIPROCESSOR);
        number("maxThreadsPerBlock", Attribute.MAX_THREADS_PER_BLOCK);
        numbers("maxBlockSize", Attribute.MAX_BLOCK_DIM_X, Attribute.MAX_BLOCK_DIM_Y, Attribute.MAX_BLOCK_DIM_Z);
        numbers("maxGridSize", Attribute.MAX_GRID_DIM_X, Attribute.MAX_GRID_DIM_Y, Attribute.MAX_GRID_DIM_Z);
        number("maxPitchBytes", Attribute.MAX_PITCH);
        number("maxTexture1d", Attribute.TEXTURE1D_WIDTH);
        numbers("maxTexture2d", Attribute.TEXTURE2D_WIDTH, Attribute.TEXTURE2D_HEIGHT);
        numbers("maxTexture3d", Attribute.TEXTURE3D_WIDTH, Attribute.TEXTURE3D_HEIGHT, Attribute.TEXTURE3D_DEPTH);
        numbers("maxLayeredTexture1d", Attribute.TEXTURE1D_LAYERED_WIDTH, Attribute.TEXTURE1D_LAYERED_LAYERS);
        numbers(
                "maxLayeredTexture2d",
                Attribute.TEXTURE2D_LAYERED_WIDTH,
                Attribute.TEXTURE2D_LAYERED_HEIGHT,
                Attribute.TEXTURE2D_LAYERED_LAYERS);
        number("textureAlignmentBytes", Attribute.TEXTURE_ALIGNMENT);
        number("surfaceAlignmentBytes", Attribute.SURFACE_ALIGNMENT);
    }

    private void features() {
        number("copyEngines", Attribute.ASYNC_ENGINE_COUNT);
        flag("concurrentCopyAndKernels", Attribute.ASYNC_ENGINE_COUNT);
        flag("concurrentKernels", Attribute.CONCURRENT_KERNELS);
        flag("kernelTimeLimit", Attribute.KERNEL_EXEC_TIMEOUT);
        flag("integrated", Attribute.INTEGRATED);
        flag("mapsHostMemory", Attribute.CAN_MAP_HOST_MEMORY);
        flag("ecc", Attribute.ECC_ENABLED);
        flag("unifiedAddressing", Attribute.UNIFIED_ADDRESSING);
        flag("managedMemory", Attribute.MANAGED_MEMORY);
        flag("computePreemption", Attribute.COMPUTE_PREEMPTION_SUPPORTED);
        flag("cooperativeLaunch", Attribute.COOPERATIVE_LAUNCH);
        flag("multiDeviceCooperativeLaunch", Attribute.COOPERATIVE_MULTI_DEVICE_LAUNCH);
        flag("clusterLaunch", Attribute.CLUSTER_LAUNCH);
        facts.put("computeMode", COMPUTE_MODES.get(gpu.get(Attribute.COMPUTE_MODE)));
    }

    private void place(Driver driver) {
        facts.put(
                "pciBusId",
                "%08X:%02X:%02X.0"
                        .formatted(
                                gpu.get(Attribute.PCI_DOMAIN_ID),
                                gpu.get(Attribute.PCI_BUS_ID),
                                gpu.get(Attribute.PCI_DEVICE_ID)));
        facts.put(
                "peers",
                IntStream.range(0, driver.gpuCount())
                        .filter(other -> other != gpu.ordinal() && gpu.canAccess(driver.gpu(other)))
                        .mapToObj(other -> "cuda:" + other)
                        .toList());
    }

    private void libraries(Toolkit toolkit, Nvrtc nvrtc, Optional<String> blasVersion) {
        toolkit.nvml().flatMap(Nvml::driverRelease).ifPresent(it -> facts.put("driverVersion", it));
        facts.put("cudaDriverVersion", toolkit.driver().version().toString());
        facts.put("nvrtcVersion", nvrtc.version().toString());
        facts.put("nvrtcLibrary", nvrtc.location());
        Optional<Blas> blas = toolkit.blas().filter(_ -> blasVersion.isPresent());
        facts.put("cublasBinding", blas.map(Blas::bindingName).orElse("none"));
        blasVersion.ifPresent(it -> facts.put("cublasVersion", it));
        blas.ifPresent(it -> facts.put("cublasLibrary", it.location()));
    }

    private void number(String name, Attribute attribute) {
        facts.put(name, gpu.get(attribute));
    }

    private void numbers(String name, Attribute... attributes) {
        facts.put(name, Arrays.stream(attributes).map(gpu::get).toList());
    }

    private void flag(String name, Attribute attribute) {
        facts.put(name, gpu.has(attribute));
    }
}
