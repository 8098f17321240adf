package io.warpline.backend.cuda.compile;

import io.warpline.backend.cuda.driver.Nvrtc;
import java.io.File;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.apache.commons.codec.digest.DigestUtils;
import org.apache.commons.lang3.ArrayUtils;

/**
 * Cubins on disk, so that a restart compiles nothing again. Each file opens with a checksum of its key and its cubin,
 * because the driver trusts what it is given. A damaged file, or a folder that cannot be written, costs only a compile.
 */
public final class CubinCache implements Cubins {
    private static final System.Logger LOG = System.getLogger(CubinCache.class.getName());
    private static final int DEFAULT_CAPACITY = 4096;
    private static final int CHECKSUM_BYTES = 32;
    private static final String SUFFIX = ".cubin";

    private final Path folder;
    private final int capacity;
    private final AtomicBoolean warned = new AtomicBoolean();

    public CubinCache(Path folder) {
        this(folder, DEFAULT_CAPACITY);
    }

    CubinCache(Path folder, int capacity) {
        this.folder = folder;
        this.capacity = capacity;
    }

    @Override
    public byte[] of(KernelSource source, Nvrtc nvrtc) {
        return get(source.identity(nvrtc.version()), () -> source.compile(nvrtc).image());
    }

    byte[] get(String identity, Supplier<byte[]> compiler) {
        byte[] key = DigestUtils.sha256(identity);
        Path file = folder.resolve(HexFormat.of().formatHex(key) + SUFFIX);
        return read(file, key).orElseGet(() -> {
            byte[] cubin = compiler.get();
            write(file, key, cubin);
            return cubin;
        });
    }

    private static Optional<byte[]> read(Path file, byte[] key) {
        byte[] content;
        try {
            content = Files.readAllBytes(file);
        } catch (IOException absent) {
            return Optional.empty();
        }
        byte[] cubin = Arrays.copyOfRange(content, Math.min(CHECKSUM_BYTES, content.length), content.length);
        if (!Arrays.equals(checksum(key, cubin), Arrays.copyOf(content, CHECKSUM_BYTES))) {
            LOG.log(Level.WARNING, "The kernel in " + file + " is damaged, so it is compiled again");
            return Optional.empty();
        }
        return Optional.of(cubin);
    }

    private void write(Path file, byte[] key, byte[] cubin) {
        byte[] content = ArrayUtils.addAll(checksum(key, cubin), cubin);
        try {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            // The draft has the suffix too, so that one that a crash leaves behind is pruned in its turn.
            Path draft = Files.createTempFile(folder, "draft", SUFFIX);
            try {
                Files.move(Files.write(draft, content), file, StandardCopyOption.ATOMIC_MOVE);
            } finally {
                Files.deleteIfExists(draft);
            }
            prune();
        } catch (IOException failure) {
            if (!warned.getAndSet(true)) {
                LOG.log(Level.WARNING, "Compiled kernels cannot be kept in " + folder + ": " + failure);
            }
        }
    }

    /** Drops the oldest files. */
    private void prune() {
        File[] files = folder.toFile().listFiles((_, name) -> name.endsWith(SUFFIX));
        if (files != null && files.length > capacity) {
            Arrays.stream(files)
                    .map(file -> Map.entry(file, file.lastModified()))
                    .sorted(Map.Entry.comparingByValue())
                    .limit(files.length - capacity)
                    .map(Map.Entry::getKey)
                    .forEach(File::delete);
        }
    }

    private static byte[] checksum(byte[] key, byte[] cubin) {
        return DigestUtils.sha256(ArrayUtils.addAll(key, cubin));
    }
}
