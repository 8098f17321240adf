package io.warpline;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Optional;

/** Checks {@code java.io.tmpdir}, where SQLite, OpenBLAS and JCuda are unpacked and then loaded. */
final class TemporaryFolder {
    /** They take about 45 MiB, most of which is OpenBLAS. */
    private static final long NEEDED_MIB = 48;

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
            if (!executable) {
                return describe(folder, "is mounted noexec");
            }
            return folder.toFile().getUsableSpace() < NEEDED_MIB << 20
                    ? describe(folder, "has under " + NEEDED_MIB + " MiB free")
                    : Optional.empty();
        } catch (IOException unwritable) {
            return describe(folder, "is missing, or can't be written to");
        }
    }

    private static Optional<String> describe(Path folder, String cause) {
        return Optional.of("java.io.tmpdir, " + folder + ", " + cause
                + ", and native libraries are loaded from there. Name another with JAVA_OPTS=-Djava.io.tmpdir=FOLDER.");
    }
}
