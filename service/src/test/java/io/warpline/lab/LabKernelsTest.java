package io.warpline.lab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import io.warpline.backend.cuda.TestNvrtc;
import io.warpline.backend.cuda.compile.KernelVariant;
import io.warpline.backend.cuda.driver.CudaVersion;
import io.warpline.backend.cuda.driver.Nvrtc;
import io.warpline.backend.cuda.kernel.lab.ProbeKernel;
import io.warpline.backend.cuda.launch.Launch;
import io.warpline.backend.cuda.launch.RecordingLauncher;
import io.warpline.backend.cuda.launch.Signatures;
import io.warpline.primitive.Probe;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

/** Every variant that an experiment launches compiles, and takes the arguments that it is given. */
class LabKernelsTest {
    private static ModelGpu afterEveryExperiment(ModelGpu gpu) {
        try (ModelLab model = new ModelLab(gpu)) {
            Lab.EXPERIMENTS.stream().filter(it -> it.whyNot(gpu).isEmpty()).forEach(it -> model.runAt(it, 64));
        }
        return gpu;
    }

    @TestFactory
    Stream<DynamicTest> onlyTheSpillExperimentSpills() {
        Nvrtc nvrtc = TestNvrtc.openOrSkip();
        return Stream.of(new ModelGpu(0, 7, 5), new ModelGpu(0, 8, 0), new ModelGpu(0, 9, 0), new ModelGpu(0, 10, 0))
                .flatMap(gpu -> afterEveryExperiment(gpu).variants.stream()
                        .filter(variant -> variant.family().equals("lab"))
                        .map(variant -> dynamicTest(
                                "%s, %d threads, for %s: %s"
                                        .formatted(
                                                variant.name(),
                                                variant.threads(),
                                                gpu.capability(),
                                                variant.header().summary()),
                                () -> compile(nvrtc, variant, gpu.capability()))));
    }

    private static void compile(Nvrtc nvrtc, KernelVariant variant, CudaVersion capability) {
        // Five blocks leave a thread 96 registers, which its 96 values alone would fill.
        if (variant.name().equals("many_live_values")
                && !variant.header().summary().contains("BLOCKS=4")) {
            assertThat(TestNvrtc.report(nvrtc, variant, capability))
                    .containsPattern("[1-9]\\d* bytes spill stores")
                    .doesNotContain("warning");
        } else {
            TestNvrtc.assertCompilesCleanly(nvrtc, variant, capability);
        }
    }

    @TestFactory
    Stream<DynamicTest> argumentsFitTheSignatures() {
        Map<String, Launch> oneOfEach = new HashMap<>();
        for (Probe probe : afterEveryExperiment(new ModelGpu(0, 9, 0)).probes) {
            oneOfEach.put(
                    probe.kernel(),
                    RecordingLauncher.of(ProbeKernel.of(probe)).launches.getFirst());
        }
        assertThat(oneOfEach).isNotEmpty();
        return Signatures.testsOf(List.copyOf(oneOfEach.values()));
    }
}
