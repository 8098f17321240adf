package io.warpline.backend.cuda.worker;

import io.warpline.backend.cuda.sandbox.Child;
import io.warpline.backend.cuda.sandbox.Permission;
import io.warpline.primitive.user.LaunchOptions.Check;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * NVIDIA's {@code compute-sanitizer}: how a worker is run under it, and what its log says.
 *
 * @param program the tool itself, in the folder that holds its libraries
 */
record Sanitizer(Path program) {
    /** An allowance for the device memory that the tool takes for its records. */
    static final long DEVICE_BYTES = 512 << 20;

    private static final long HOST_BYTES = 8L << 30;
    private static final long FILE_BYTES = 256 << 20;
    private static final String NAME = "compute-sanitizer";
    private static final String PREFIX = "=========";
    private static final Pattern SUMMARY = Pattern.compile("^(?:ERROR|RACECHECK) SUMMARY: (\\d+)");
    private static final Pattern CODE_OFFSET = Pattern.compile("[+:]0x\\p{XDigit}+(?= in )");
    private static final int FINDING_LINES = 8;

    /** Looks on the PATH, and then where CUDA usually is. What a toolkit has in its bin folder only starts the tool. */
    static Optional<Sanitizer> find() {
        Stream<Path> path = Stream.of(System.getenv().getOrDefault("PATH", "").split(File.pathSeparator, -1))
                .map(Path::of);
        return Stream.concat(path, Stream.of(Path.of("/usr/local/cuda/bin")))
                .filter(Path::isAbsolute)
                .map(folder -> folder.resolve(NAME))
                .filter(Sanitizer::isProgram)
                .map(Sanitizer::real)
                .flatMap(found -> Stream.of(found.resolveSibling("..").resolve(NAME, NAME), found))
                .filter(Sanitizer::isProgram)
                .findFirst()
                .map(found -> new Sanitizer(real(found)));
    }

    private static boolean isProgram(Path file) {
        return Files.isRegularFile(file) && Files.isExecutable(file);
    }

    private static Path real(Path file) {
        try {
            return file.toRealPath();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static Problem missing() {
        return new Problem(
                        Code.LIBRARY_MISSING,
                        "check needs compute-sanitizer, which this server lacks; leave check out, or put the tool on the server's PATH.")
                .inField("check");
    }

    /** The tool writes its log to standard error, since standard output carries the worker's replies. */
    Child around(Child worker, Check check) {
        String options = "--tool " + name(check)
                + " --log-file /dev/stderr --report-api-errors no --show-backtrace device --print-limit 10"
                + " --launch-timeout 0 --check-exit-code no"
                + (check == Check.MEMCHECK ? " --padding " + GuardedLayout.GUARD_BYTES : "");
        return worker.wrapper(Stream.concat(Stream.of(program.toString()), Stream.of(options.split(" ", -1)))
                        .toList())
                .read(List.of(program.resolveSibling("")))
                .permit(Permission.UNIX_CONNECT)
                .scratch(FILE_BYTES)
                .dataBytes(HOST_BYTES);
    }

    /** The first thing that the tool found. Only its closing line shows that it watched the kernel, so a log without one fails too. */
    static Optional<Problem> finding(Check check, String log) {
        List<String> lines = log.lines()
                .filter(line -> line.startsWith(PREFIX))
                .map(line -> line.substring(PREFIX.length()).stripTrailing().replaceFirst("^ ", ""))
                .filter(line -> !line.isEmpty() && !line.equals("COMPUTE-SANITIZER"))
                .toList();
        Optional<Matcher> summary =
                lines.stream().map(SUMMARY::matcher).filter(Matcher::find).findFirst();
        if (summary.filter(found -> found.group(1).equals("0")).isPresent()) {
            return Optional.empty();
        }
        String detail = firstInSource(lines)
                .map(finding -> "%s found: %s.".formatted(name(check), finding))
                .orElseGet(() -> "%s did not pass the kernel: %s"
                        .formatted(name(check), lines.isEmpty() ? "it wrote no report." : paragraph(lines, 0)));
        return Optional.of(new Problem(Code.KERNEL_FAILED, detail).withText("log", log));
    }

    private static Optional<String> firstInSource(List<String> lines) {
        int start = 0;
        for (int index = 0; index < lines.size(); index++) {
            start = lines.get(index).startsWith(" ") ? start : index;
            if (lines.get(index).contains("kernel.cu:")) {
                return Optional.of(paragraph(lines, start));
            }
        }
        return Optional.empty();
    }

    /** A report's opening line with the indented ones after it, as one line. */
    private static String paragraph(List<String> lines, int start) {
        String joined = Stream.concat(
                        Stream.of(lines.get(start)),
                        lines.stream().skip(start + 1L).takeWhile(line -> line.startsWith(" ")))
                .limit(FINDING_LINES)
                .map(String::strip)
                .collect(Collectors.joining(" "));
        return CODE_OFFSET.matcher(Failures.oneLine(joined)).replaceAll("");
    }

    private static String name(Check check) {
        return check.name().toLowerCase(Locale.ROOT);
    }
}
