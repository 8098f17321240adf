package io.warpline.format.binary;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.value.UnsupportedArray;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostTensor;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.time.LocalDateTime;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.zip.CRC32;
import java.util.zip.CheckedOutputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;

/** NumPy's {@code .npz}: a zip archive with a {@code NAME.npy} for each array. */
public final class Npz {
    private static final String SUFFIX = ".npy";
    private static final Value NO_ARRAY = new UnsupportedArray("unknown, since the member is not a .npy file");
    /** A fixed date, so that the same outputs give the same bytes. */
    private static final LocalDateTime WRITTEN = LocalDateTime.of(2000, 1, 1, 0, 0);

    private Npz() {}

    public static SequencedMap<String, Value> read(BinaryInput in, BodyBudget budget) throws IOException {
        SequencedMap<String, Value> members = new LinkedHashMap<>();
        try (ZipReader zip = new ZipReader(in)) {
            for (ZipReader.Member member = zip.next(); member != null; member = zip.next()) {
                String file = member.name();
                budget.spendEntry(file);
                String name = file.endsWith(SUFFIX) ? file.substring(0, file.length() - SUFFIX.length()) : file;
                // Desktop archivers add folders, and on macOS a copy of each file's attributes.
                boolean wanted = !file.endsWith("/") && !file.startsWith("__MACOSX/");
                if (wanted && members.put(name, read(name, member, budget)) != null) {
                    throw new Problem(
                            Code.MALFORMED_BODY,
                            "the .npz archive holds %s twice; give it once.".formatted(Problem.quote(name)));
                }
                member.skipRest(budget);
            }
        }
        if (!members.isEmpty() && members.values().stream().allMatch(NO_ARRAY::equals)) {
            throw ForeignFiles.zipWithNoArrays(members.keySet());
        }
        ForeignFiles.requireDense(members);
        return members;
    }

    private static Value read(String name, ZipReader.Member member, BodyBudget budget) throws IOException {
        try {
            BinaryInput content = new BinaryInput(member, member.bound());
            return BinaryInput.startsWith(content.peek(Npy.MAGIC.length), Npy.MAGIC)
                    ? Npy.read(content, budget)
                    : NO_ARRAY;
        } catch (Problem problem) {
            throw problem.inField(name);
        }
    }

    /** Writes stored members with their sizes first, which every reader takes. */
    public static void write(Map<String, HostTensor> tensors, OutputStream out) throws IOException {
        // The buffer gathers the zip headers, which are written a few bytes at a time.
        OutputStream buffered = new BufferedOutputStream(out) {
            @Override
            public void close() throws IOException {
                flush();
            }
        };
        try (ZipOutputStream zip = new ZipOutputStream(buffered)) {
            for (Map.Entry<String, HostTensor> member : tensors.entrySet()) {
                HostTensor tensor = member.getValue();
                CRC32 checksum = new CRC32();
                Npy.write(tensor, new CheckedOutputStream(OutputStream.nullOutputStream(), checksum));
                ZipEntry entry = new ZipEntry(member.getKey() + SUFFIX);
                entry.setMethod(ZipEntry.STORED);
                entry.setTimeLocal(WRITTEN);
                entry.setSize(Npy.header(tensor.type()).length + tensor.type().bytes());
                entry.setCrc(checksum.getValue());
                zip.putNextEntry(entry);
                Npy.write(tensor, zip);
            }
        }
    }
}
