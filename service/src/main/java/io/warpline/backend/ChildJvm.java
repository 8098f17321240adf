package io.warpline.backend;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;

/**
 * The class path and the command of a small child JVM. A JVM cannot take classes from a nested jar, so those that the child needs
 * are unpacked into a private folder, which closing deletes.
 */
public final class ChildJvm implements AutoCloseable {
    private static final Pattern OWN_CLASS = Pattern.compile("io/warpline/[\\w/$]+");

    /** These make it start fast and stay small. What the JVM itself prints never mixes with the child's standard output. */
    private static final List<String> OPTIONS = List.of(
            "-Xms8m",
            "-XX:+UseSerialGC",
            "-XX:TieredStopAtLevel=1",
            "-XX:-UsePerfData",
            "-XX:+DisableAttachMechanism",
            "-XX:+SuppressFatalErrorMessage",
            "-XX:+DisplayVMOutputToStderr",
            "-Xlog:disable",
            "--enable-native-access=ALL-UNNAMED");

    private final Path folder;

    private ChildJvm(Path folder) {
        this.folder = folder;
    }

    /**
     * Unpacks some classes, and every class of Warpline's that they mention, directly or not.
     *
     * @param resources other files of the class path, such as a library's classes
     */
    public static ChildJvm unpack(List<Class<?>> classes, List<String> resources) throws IOException {
        ChildJvm child =
                new ChildJvm(Files.createTempDirectory("warpline-child-").toRealPath());
        try {
            for (String resource : resources) {
                child.copy(resource);
            }
            child.copyWithDependencies(classes);
            return child;
        } catch (IOException | RuntimeException failure) {
            child.close();
            throw failure;
        }
    }

    private void copyWithDependencies(List<Class<?>> classes) throws IOException {
        Deque<String> waiting = new ArrayDeque<>();
        classes.forEach(type -> waiting.add(type.getName().replace('.', '/')));
        Set<String> seen = new HashSet<>();
        while (!waiting.isEmpty()) {
            String name = waiting.remove();
            if (seen.add(name)) {
                Matcher mentioned = OWN_CLASS.matcher(Files.readString(copy(name + ".class"), ISO_8859_1));
                mentioned.results().forEach(match -> waiting.add(match.group()));
            }
        }
    }

    private Path copy(String resource) throws IOException {
        try (InputStream packed = ChildJvm.class.getResourceAsStream("/" + resource)) {
            if (packed == null) {
                throw new FileNotFoundException(resource + " is not on the class path");
            }
            Path file = folder.resolve(resource);
            Files.createDirectories(file.getParent());
            Files.copy(packed, file);
            return file;
        }
    }

    /** The folder that holds the classes and resources, under their own names. */
    public Path folder() {
        return folder;
    }

    /** The command that runs a class on the service's own Java runtime. */
    public List<String> command(List<String> jvmOptions, Class<?> main, List<String> arguments) {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(OPTIONS);
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", folder.toString(), main.getName()));
        command.addAll(arguments);
        return command;
    }

    @Override
    public void close() {
        FileUtils.deleteQuietly(folder.toFile());
    }
}
