package io.warpline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/** Checks {@code java.io.tmpdir}, where SQLite, OpenBLAS and JCuda are unpacked and then loaded. */
final class TemporaryFolder {
    private TemporaryFolder() {}

    /** Says why native libraries can't be loaded from the folder, if they can't. */
    static Optional<String> fault(Path folder) {
        try {
            Path probe = Files.createTempFile(
                    folder,
                    "warpline-",
                    null,
                    PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            // On a noexec mount this is false, whatever the file's mode.
            boolean executable = Files.isExecutable(probe);
            Files.delete(probe);
            return executable ? Optional.empty() : describe(folder, "is mounted noexec");
        } catch (IOException unwritable) {
            return describe(folder, "is missing, or can't be written to");
        }
    }

    private static Optional<String> describe(Path folder, String cause) {
        return Optional.of("java.io.tmpdir, " + folder + ", " + cause
                + ", and native libraries are loaded from there. Name another with JAVA_OPTS=-Djava.io.tmpdir=FOLDER.");
    }
}
