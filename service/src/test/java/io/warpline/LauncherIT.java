package io.warpline;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs bin/warpline in a bundle whose {@code java} is a script. */
class LauncherIT {
    private static final String UNTIL_STOPPED = """
            trap 'sleep 0.2; echo drained >> record; exit 143' TERM
            echo $$ >> record
            for _ in $(seq 400); do sleep 0.05; done
            """;

    @TempDir
    Path folder;

    private Process launcher;

    @AfterEach
    void stopLauncher() {
        launcher.destroyForcibly();
    }

    @Test
    void passesOnOptionsArgumentsAndTheExitCode() throws Exception {
        launch("printf '%s\\n' \"$@\" > record; exit 3", "--a=two words", "*");

        assertThat(exitCode()).isEqualTo(3);
        String jar = folder.toRealPath().resolve("my bundle/warpline.jar").toString();
        assertThat(record()).endsWith("-Xmx1g", "-Dglob=*", "-jar", jar, "--a=two words", "*");
    }

    @Test
    void startsAgainAfterALostDeviceWithLongerPauses() throws Exception {
        launch("date +%s%3N >> record; [ $(wc -l < record) = 3 ] || exit 70");

        assertThat(exitCode()).isZero();
        List<Long> starts = record().stream().map(Long::valueOf).toList();
        assertThat(starts.get(1) - starts.get(0)).isGreaterThanOrEqualTo(1000);
        assertThat(starts.get(2) - starts.get(1)).isGreaterThanOrEqualTo(2000);
    }

    @ParameterizedTest
    @ValueSource(strings = {"TERM", "INT"})
    void passesOnASignalAndWaitsForTheJvm(String signal) throws Exception {
        launch(UNTIL_STOPPED);
        awaitRecord();

        new ProcessBuilder("bash", "-c", "kill -" + signal + " " + launcher.pid()).start();

        assertThat(exitCode()).isEqualTo(143);
        assertThat(record()).hasSize(2).endsWith("drained");
    }

    @Test
    void doesNotStartAgainWhenItIsStopping() throws Exception {
        launch(UNTIL_STOPPED.replace("143", "70"));
        awaitRecord();

        launcher.destroy();

        assertThat(exitCode()).isEqualTo(70);
        assertThat(record()).hasSize(2);
    }

    @Test
    void takesTheJvmAlongWhenItIsKilled() throws Exception {
        launch(UNTIL_STOPPED);
        awaitRecord();
        ProcessHandle jvm =
                ProcessHandle.of(Long.parseLong(record().getFirst())).orElseThrow();

        launcher.destroyForcibly();

        // A dead process that nothing has reaped yet has no command.
        await().atMost(Duration.ofSeconds(10)).until(() -> jvm.info().command().isEmpty());
    }

    private void launch(String java, String... arguments) throws IOException {
        Path bundle = folder.resolve("my bundle");
        Path script = Files.createDirectories(bundle.resolve("bin")).resolve("warpline");
        Files.copy(Path.of("../bin/warpline"), script, StandardCopyOption.COPY_ATTRIBUTES);
        Path jvm = Files.createDirectories(bundle.resolve("runtime/bin")).resolve("java");
        Files.writeString(jvm, "#!/usr/bin/env bash\n" + java);
        Files.setPosixFilePermissions(jvm, PosixFilePermissions.fromString("rwx------"));

        // A build that runs in the background ignores SIGINT, and a script cannot trap what it inherits as ignored.
        var command = new ArrayList<>(List.of("env", "--default-signal=INT", script.toString()));
        command.addAll(List.of(arguments));
        var builder = new ProcessBuilder(command)
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD);
        builder.environment().put("JAVA_OPTS", "-Xmx1g  -Dglob=*");
        launcher = builder.start();
    }

    private int exitCode() throws InterruptedException {
        assertThat(launcher.waitFor(30, SECONDS)).isTrue();
        return launcher.exitValue();
    }

    private void awaitRecord() {
        await().atMost(Duration.ofSeconds(30)).ignoreExceptions().until(() -> !record().isEmpty());
    }

    private List<String> record() throws IOException {
        return Files.readAllLines(folder.resolve("record"));
    }
}
