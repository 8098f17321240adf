package io.warpline.backend.cuda.compile;

import io.warpline.backend.cuda.driver.Nvrtc;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import java.util.Map;
import java.util.TreeMap;
import org.apache.commons.codec.digest.DigestUtils;

/**
 * Compiles for a profiler or a debugger. Each variant gets a folder with its source, its PTX and its cubin. NVRTC is
 * given the source by those paths, so the cubin's line table names files that tools can open.
 */
public final class DebugBuilds implements Cubins {
    private static final int DIGEST_BYTES = 6;

    private final Path root;
    private final String option;

    /** @param option NVRTC's {@code -lineinfo} or {@code -G} */
    public DebugBuilds(Path root, String option) {
        this.root = root.toAbsolutePath().normalize();
        this.option = option;
    }

    /** One at a time, because two GPUs may want the same folder. */
    @Override
    public synchronized byte[] of(KernelSource source, Nvrtc nvrtc) {
        String name = Path.of(source.file()).getFileName().toString().replace(".cu", "");
        byte[] digest = DigestUtils.sha256(option + source.identity(nvrtc.version()));
        Path folder = root.resolve(name + "-" + HexFormat.of().formatHex(digest, 0, DIGEST_BYTES));
        Path main = folder.resolve(source.file());
        try {
            write(main, source.text());
            for (Map.Entry<String, String> header : source.headers().entrySet()) {
                write(folder.resolve(header.getKey()), header.getValue());
            }
            Nvrtc.Output output = new KernelSource(main.toString(), source.text(), new TreeMap<>(), source.options())
                    .compile(nvrtc, option, "--include-path=" + folder);
            write(folder.resolve("options.txt"), String.join(" ", source.options()) + " " + option + "\n");
            write(folder.resolve(name + ".ptx"), output.ptx());
            Files.write(folder.resolve(name + ".cubin"), output.cubin());
            return output.image();
        } catch (IOException failure) {
            throw new UncheckedIOException("warpline.cuda.debug-info cannot keep a kernel in " + folder, failure);
        }
    }

    private static void write(Path file, String text) throws IOException {
        Files.createDirectories(file.getParent());
        Files.writeString(file, text);
    }
}
