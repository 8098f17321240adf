package io.warpline.backend.cuda.driver;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.commons.io.FileUtils;

/**
 * JCuda unpacks its JNI libraries into {@code java.io.tmpdir} under fixed names, and loads whatever it finds there. In
 * a shared /tmp that could be another user's code, so each is loaded with that property on a fresh, private folder.
 */
final class JCudaNatives {
    private static final String TMPDIR = "java.io.tmpdir";

    private JCudaNatives() {}

    /** Runs the static initializer of a JCuda class, which loads its library. */
    static synchronized void load(Class<?> binding) {
        String shared = System.getProperty(TMPDIR);
        try {
            Path folder = Files.createTempDirectory("warpline-jcuda");
            System.setProperty(TMPDIR, folder.toString());
            try {
                Class.forName(binding.getName(), true, binding.getClassLoader());
            } finally {
                System.setProperty(TMPDIR, shared);
                FileUtils.deleteQuietly(folder.toFile()); // A loaded library no longer needs its file.
            }
        } catch (IOException | ClassNotFoundException | LinkageError failure) {
            throw new Unavailable(("the native library of %s could not be loaded (it needs Linux on x86-64 with"
                            + " libstdc++, and %s must be writable and allow programs to run)")
                    .formatted(binding.getSimpleName(), shared));
        }
    }
}
