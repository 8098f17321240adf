package io.warpline;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assumptions.abort;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor.Version;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The programs that tests run. A test whose program is missing or too old is skipped, with the reason. */
public final class Installed {
    private static final Pattern VERSION = Pattern.compile("\\d+\\.\\d+");

    private Installed() {}

    /** Finds one on the PATH. */
    public static Path require(String name) {
        return Arrays.stream(System.getenv("PATH").split(File.pathSeparator))
                .map(folder -> Path.of(folder).resolve(name))
                .filter(Files::isExecutable)
                .findFirst()
                .orElseGet(() -> abort(name + " is not on the PATH"));
    }

    /** Finds one that is not older than {@code oldest}. A build that prints no version is taken to be new. */
    public static Path require(String name, String versionOption, String oldest) {
        Path program = require(name);
        Matcher version = VERSION.matcher(output(program.toString(), versionOption));
        assumeTrue(
                !version.find() || Version.parse(version.group()).compareTo(Version.parse(oldest)) >= 0,
                program + " is older than version " + oldest);
        return program;
    }

    /** Finds the Python that WARPLINE_PYTHON names, or else python3. It must have NumPy 2 and these other modules. */
    public static String python(String... modules) {
        String python = require(System.getenv().getOrDefault("WARPLINE_PYTHON", "python3"), "--version", "3.12")
                .toString();
        String imports = "import numpy"
                + String.join("", Arrays.stream(modules).map(it -> ", " + it).toList());
        assumeTrue(
                output(python, "-c", imports + "; print('usable', int(numpy.__version__.split('.')[0]) >= 2)")
                        .contains("usable True"),
                python + " can't " + imports + " with NumPy 2; set WARPLINE_PYTHON");
        return python;
    }

    private static String output(String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            return new String(process.getInputStream().readAllBytes(), UTF_8);
        } catch (IOException failure) {
            return abort(command[0] + " does not run: " + failure.getMessage());
        }
    }
}
