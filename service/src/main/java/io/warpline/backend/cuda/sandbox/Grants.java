package io.warpline.backend.cuda.sandbox;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** Works out the paths that Landlock is given. It can only allow, so a folder that holds a secret is replaced by its other entries. */
final class Grants {
    private static final List<Path> SYSTEM = Stream.of(
                    "/lib",
                    "/lib64",
                    "/usr/lib",
                    "/usr/lib64",
                    "/etc/ld.so.cache",
                    "/dev/urandom",
                    "/dev/random",
                    "/sys/devices/system/cpu")
            .map(Path::of)
            .toList();

    private static final Path OWN_PROCESS = Path.of("/proc/self");

    private final List<Path> secrets;

    Grants(List<Path> secrets) {
        Path service = Path.of("/proc", Long.toString(ProcessHandle.current().pid()));
        this.secrets = Stream.concat(secrets.stream(), Stream.of(service))
                .map(Grants::real)
                .toList();
    }

    /** What any JVM reads. A distribution's JDK has links to its settings in /etc. */
    static Stream<Path> runtime() {
        Path home = Path.of(System.getProperty("java.home"));
        Stream<Path> links = Stream.of("lib", "conf", "conf/security")
                .flatMap(folder -> entries(home.resolve(folder)))
                .filter(Files::isSymbolicLink);
        return Stream.of(SYSTEM.stream(), Stream.of("bin", "lib", "conf").map(home::resolve), links)
                .flatMap(paths -> paths);
    }

    static Stream<Path> librariesIn(Path folder) {
        return entries(folder)
                .filter(file -> file.getFileName().toString().matches(".*\\.so(\\.[\\d.]+)?"))
                .filter(Files::isRegularFile);
    }

    /** The same paths with their links followed, less the secrets. */
    List<Path> withoutSecrets(Stream<Path> paths) {
        return paths.flatMap(path -> path.startsWith(OWN_PROCESS) ? Stream.of(path) : around(real(path)))
                .distinct()
                .toList();
    }

    private Stream<Path> around(Path path) {
        if (secrets.contains(path)) {
            return Stream.empty();
        }
        if (secrets.stream().noneMatch(secret -> secret.startsWith(path))) {
            return Stream.of(path);
        }
        return entries(path).filter(entry -> !Files.isSymbolicLink(entry)).flatMap(this::around);
    }

    private static Stream<Path> entries(Path folder) {
        return Stream.ofNullable(folder.toFile().listFiles())
                .flatMap(Stream::of)
                .map(File::toPath);
    }

    /** Follows the links of as much of a path as exists. */
    private static Path real(Path path) {
        Path absolute = path.toAbsolutePath();
        try {
            return absolute.toRealPath();
        } catch (IOException missing) {
            Path parent = absolute.getParent();
            return parent == null
                    ? absolute
                    : real(parent).resolve(absolute.getFileName()).normalize();
        }
    }
}
