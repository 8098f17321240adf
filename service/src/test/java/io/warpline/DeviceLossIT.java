package io.warpline;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs the story of a lost GPU, from checks/faults, under bin/warpline and on a CPU device that fails on cue. */
class DeviceLossIT {
    @Test
    void theServiceRestartsAndOnlyTheCauseFails(@TempDir Path folder) throws Exception {
        String python = Installed.python("urllib3");
        // After a main class, the launcher's own -jar is only an argument.
        Path options = Files.writeString(
                folder.resolve("options"),
                "--enable-native-access=ALL-UNNAMED -XX:TieredStopAtLevel=1 -cp '%s' %s"
                        .formatted(System.getProperty("java.class.path"), SabotagedWarpline.class.getName()));
        Path log = folder.resolve("story.log");
        var command = new ProcessBuilder(python, "-m", "checks.faults", "--device=cpu")
                .directory(Path.of("..").toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile());
        command.environment().put("JAVA_OPTS", "@" + options);
        Process story = command.start();
        try {
            assertThat(story.waitFor(10, TimeUnit.MINUTES)).isTrue();
            assertThat(story.exitValue()).as(Files.readString(log)).isZero();
        } finally {
            story.descendants().forEach(ProcessHandle::destroyForcibly);
            story.destroyForcibly();
        }
    }
}
