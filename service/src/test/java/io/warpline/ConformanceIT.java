package io.warpline;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the conformance suite against the packaged jar, on the CPU device. */
class ConformanceIT {
    @TempDir
    Path folder;

    @Test
    void theCpuDeviceConforms() throws Exception {
        conform("not eviction");
    }

    @Test
    void storedTensorsComputeUnderEviction() throws Exception {
        conform("eviction", "--warpline.device-memory=64MB");
    }

    private void conform(String markers, String... settings) throws Exception {
        String python = Installed.python("ml_dtypes", "pytest", "safetensors", "urllib3");
        Installed.require("curl");

        try (ServiceProcess service = ServiceProcess.start(folder, settings)) {
            String url = "--url=" + service.url();
            int status = run(
                    python,
                    "-m",
                    "pytest",
                    "conformance",
                    url,
                    "--device=cpu",
                    "-m",
                    markers,
                    "-q",
                    "-rfEs",
                    "--tb=short");
            System.out.println(lastOutput());
            assertThat(status)
                    .as("%s%nThe service said:%n%s", lastOutput(), service.output())
                    .isZero();
        }
    }

    private int run(String... command) throws IOException, InterruptedException {
        Process process = new ProcessBuilder(command)
                .directory(Path.of("..").toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("command.log").toFile())
                .start();
        try {
            assertThat(process.waitFor(30, TimeUnit.MINUTES))
                    .as("%s ends", List.of(command))
                    .isTrue();
            return process.exitValue();
        } finally {
            process.destroyForcibly();
        }
    }

    private String lastOutput() throws IOException {
        return Files.readString(folder.resolve("command.log"));
    }
}
