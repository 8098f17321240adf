package io.warpline.backend.cuda.sandbox;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * A description of a JVM for {@link Sandbox} to start, and of all that it may reach. By default it may read the Java runtime, the
 * system's libraries and its own classes, and nothing else. Paths that do not exist are passed over, and one that starts with
 * {@code /proc/self} means the child's own.
 */
public final class Child {
    final Class<?> main;
    final List<String> arguments = new ArrayList<>();
    final List<String> jvmOptions = new ArrayList<>();
    final List<String> resources = new ArrayList<>();
    final List<String> wrapper = new ArrayList<>();
    final List<Path> libraryFolders = new ArrayList<>();
    final List<Path> readable = new ArrayList<>();
    final List<Path> writable = new ArrayList<>();
    final Map<String, String> environment = new LinkedHashMap<>();
    final Set<Permission> permissions = EnumSet.noneOf(Permission.class);
    long dataBytes = 2L << 30;
    long scratchFileBytes;

    /** The child gets this class, and every class of Warpline's that it mentions, directly or not. It gets no library's. */
    public Child(Class<?> main) {
        this.main = main;
    }

    public Child arguments(List<String> more) {
        arguments.addAll(more);
        return this;
    }

    public Child jvmOptions(String... more) {
        jvmOptions.addAll(List.of(more));
        return this;
    }

    /** Gives it other files of the class path. */
    public Child resources(List<String> names) {
        resources.addAll(names);
        return this;
    }

    /** Lets it load the shared libraries that lie directly in these folders. Their other files stay out of reach. */
    public Child libraries(List<Path> folders) {
        libraryFolders.addAll(folders);
        return this;
    }

    /** Lets it read and run these files, and all that is under these folders. */
    public Child read(List<Path> paths) {
        readable.addAll(paths);
        return this;
    }

    /** Lets it read, write and control these files and devices, and all that is under these folders. */
    public Child write(List<Path> paths) {
        writable.addAll(paths);
        return this;
    }

    public Child environment(String name, String value) {
        environment.put(name, value);
        return this;
    }

    public Child permit(Permission... more) {
        permissions.addAll(List.of(more));
        return this;
    }

    /** Limits its private writable memory ({@code RLIMIT_DATA}), which is 2 GiB by default. */
    public Child dataBytes(long most) {
        dataBytes = most;
        return this;
    }

    /**
     * Lets it write files of up to this size, and gives it a folder for them, which is its {@code HOME}, {@code TMPDIR} and
     * working folder. Without this no file can grow, not even one in memory.
     */
    public Child scratch(long fileBytes) {
        scratchFileBytes = fileBytes;
        return this;
    }

    /**
     * Runs the JVM under a program such as {@code compute-sanitizer}, whose files must be {@linkplain #read readable}. The wrapper is
     * confined too, but may fork and use all of {@code /proc}, since its child's number is not known beforehand. The JVM is then
     * confined again, to what it would have with no wrapper.
     */
    public Child wrapper(List<String> command) {
        wrapper.addAll(command);
        return this;
    }
}
