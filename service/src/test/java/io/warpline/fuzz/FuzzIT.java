package io.warpline.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/**
 * Runs Jazzer on the readers and on the planner, from a fixed seed for a fixed number of inputs. With {@code
 * -Dfuzz.seconds=N} it runs each for that long from a new seed. An input that fails is left in {@code target/}.
 */
class FuzzIT {
    private static final Integer SECONDS = Integer.getInteger("fuzz.seconds");
    private static final String STEERED_BY =
            "io.warpline.format.**:io.warpline.tensor.**:io.warpline.op.**:io.warpline.plan.**:io.warpline.oip.**:io.warpline.onnx.**";

    @ParameterizedTest
    @CsvSource({
        "NPY NPZ SAFETENSORS JSON MULTIPART INFERENCE, 10000",
        "CSV PARQUET ARROW, 6000",
        "ONNX, 4000",
        "PLANNER, 1500"
    })
    void everyInputIsServedOrRefused(String targets, int runs, @TempDir Path corpus) throws Exception {
        List<String> names = List.of(targets.split(" "));
        for (String name : names) {
            List<byte[]> seeds = Target.valueOf(name).seeds();
            for (int i = 0; i < seeds.size(); i++) {
                try (OutputStream file = Files.newOutputStream(corpus.resolve(name + i))) {
                    file.write(names.indexOf(name));
                    file.write(seeds.get(i));
                }
            }
        }
        // Under timeout, since a direct child would inherit this JVM's peak memory, which libFuzzer holds to its limit.
        Process jazzer = new ProcessBuilder(
                        "timeout",
                        String.valueOf(600 + (SECONDS == null ? 0 : SECONDS)),
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xmx256m",
                        "-XX:+UseSerialGC",
                        "-XX:TieredStopAtLevel=" + (SECONDS == null ? 1 : 4),
                        "-XX:+EnableDynamicAgentLoading",
                        "--enable-native-access=ALL-UNNAMED",
                        "--class-path=" + System.getProperty("java.class.path"),
                        "com.code_intelligence.jazzer.Jazzer",
                        "--target_class=" + Target.class.getName(),
                        "--target_args=" + targets,
                        "--instrumentation_includes=" + STEERED_BY,
                        "--custom_hook_includes=" + STEERED_BY,
                        "--reproducer_path=target",
                        "-artifact_prefix=target/",
                        "-max_len=2048",
                        "-reload=0",
                        "-timeout=120",
                        "-seed=" + (SECONDS == null ? 1 : 0),
                        SECONDS == null ? "-runs=" + runs : "-max_total_time=" + SECONDS,
                        corpus.toString())
                .redirectErrorStream(true)
                .start();
        String output = new String(jazzer.getInputStream().readAllBytes(), UTF_8);
        String ending = output.substring(Math.max(0, output.length() - 12_000));

        assertThat(jazzer.waitFor()).as(ending).isZero();
        assertThat(ending).containsPattern("DONE +cov: \\d{3}");
        ending.lines().filter(line -> line.contains("DONE")).forEach(line -> System.out.println(targets + " " + line));
    }
}
