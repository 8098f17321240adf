package io.warpline.format.binary;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.Spool;
import io.warpline.format.io.SpoolChannel;
import io.warpline.format.value.UnsupportedArray;
import io.warpline.format.value.Value;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import io.warpline.tensor.HostTensor;
import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.charset.StandardCharsets;
import java.time.LocalDateTime;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.SequencedMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Pattern;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.CheckedOutputStream;
import java.util.zip.Inflater;
import java.util.zip.InflaterInputStream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipOutputStream;
import org.apache.commons.compress.archivers.zip.ZipArchiveEntry;
import org.apache.commons.compress.archivers.zip.ZipFile;
import org.apache.commons.io.output.CloseShieldOutputStream;

/** Reads and writes NumPy's {@code .npz}: a zip archive with a {@code NAME.npy} for each array. */
public final class Npz {
    private static final String SUFFIX = ".npy";
    private static final Value NO_ARRAY = new UnsupportedArray("unknown, since the member is not a .npy file");
    /** A fixed date, so that the same outputs give the same bytes. */
    private static final LocalDateTime WRITTEN = LocalDateTime.of(2000, 1, 1, 0, 0);

    /** An upper estimate of the heap that ZipFile takes for each byte of an archive's directory. */
    private static final int HEAP_PER_DIRECTORY_BYTE = 16;

    /** The longest data descriptor, which is all that may lie between a member's data and the next record. */
    private static final int MAX_DESCRIPTOR = 24;

    /** The signature of an entry in the directory, or of the record that ends the directory. */
    private static final Pattern DIRECTORY = Pattern.compile("PK(\1\2|\5\6)");

    private static final int MAX_DEFLATE_RATIO = 1032;

    private Npz() {}

    /** Buffers the whole archive in the request's memory, since a zip's directory comes last, and reads its arrays. */
    public static SequencedMap<String, Value> read(BinaryInput in, BodyBudget budget) throws IOException {
        Spool archive = new Spool(budget.allocator());
        archive.writeAll(in);
        try (ZipFile zip = open(archive, budget)) {
            return members(zip, archive, budget);
        } catch (IOException | IllegalArgumentException e) {
            throw damaged("it is truncated, or its directory can't be read");
        } finally {
            archive.release();
        }
    }

    /** ZipFile parses the whole directory onto the heap as it opens, so the bytes that it reads then are counted. */
    private static ZipFile open(Spool archive, BodyBudget budget) throws IOException {
        AtomicBoolean opening = new AtomicBoolean(true);
        ZipFile zip = ZipFile.builder()
                .setSeekableByteChannel(new SpoolChannel(archive, bytes -> {
                    if (opening.get()) {
                        budget.allocator().useHeap(HEAP_PER_DIRECTORY_BYTE * bytes);
                    }
                }))
                .setIgnoreLocalFileHeader(true)
                .get();
        opening.set(false);
        return zip;
    }

    private static SequencedMap<String, Value> members(ZipFile zip, Spool archive, BodyBudget budget)
            throws IOException {
        SequencedMap<String, Value> members = new LinkedHashMap<>();
        // ZipFile silently stops at a damaged directory entry. Members that fill the archive show that none was lost.
        long end = 0;
        for (ZipArchiveEntry entry : Collections.list(zip.getEntriesInPhysicalOrder())) {
            String file = entry.getName();
            budget.spendEntry(file);
            if (entry.getLocalHeaderOffset() < end || entry.getLocalHeaderOffset() > end + MAX_DESCRIPTOR) {
                throw damaged("its directory does not match its members");
            }
            InputStream packed = zip.getRawInputStream(entry);
            end = entry.getDataOffset() + entry.getCompressedSize();
            String name = file.endsWith(SUFFIX) ? file.substring(0, file.length() - SUFFIX.length()) : file;
            // Desktop archivers add folders, and on macOS a copy of each file's attributes.
            boolean wanted = !file.endsWith("/") && !file.startsWith("__MACOSX/");
            if (wanted && members.put(name, Problem.blaming(name, () -> member(entry, packed, budget))) != null) {
                throw new Problem(
                        Code.MALFORMED_BODY,
                        "the .npz archive holds %s twice; give it once.".formatted(Problem.quote(name)));
            }
        }
        byte[] next = archive.read(end, MAX_DESCRIPTOR + 4);
        if (!DIRECTORY.matcher(new String(next, StandardCharsets.ISO_8859_1)).find()) {
            throw damaged("its directory does not match its members");
        }
        if (!members.isEmpty() && members.values().stream().allMatch(NO_ARRAY::equals)) {
            throw ForeignFiles.zipWithNoArrays(members.keySet());
        }
        ForeignFiles.requireDense(members);
        return members;
    }

    /** Inflates and checks the member itself: ZipFile would inflate 512 bytes at a time, and verifies no checksum. */
    private static Value member(ZipArchiveEntry entry, InputStream packed, BodyBudget budget) {
        String quoted = Problem.quote(entry.getName());
        boolean stored = entry.getMethod() == ZipEntry.STORED;
        if (entry.getGeneralPurposeBit().usesEncryption() || (!stored && entry.getMethod() != ZipEntry.DEFLATED)) {
            throw new Problem(
                    Code.UNSUPPORTED_FORMAT,
                    "the member %s is encrypted, or neither stored nor deflated; use numpy.savez or savez_compressed."
                            .formatted(quoted));
        }
        try (Inflater inflater = new Inflater(true)) {
            CRC32 checksum = new CRC32();
            InputStream data = stored ? packed : new InflaterInputStream(packed, inflater, BinaryInput.BLOCK);
            long size = Math.min(entry.getSize(), entry.getCompressedSize() * (stored ? 1 : MAX_DEFLATE_RATIO));
            BinaryInput content = new BinaryInput(new CheckedInputStream(data, checksum), size);
            Value value = BinaryInput.startsWith(content.peek(Npy.MAGIC.length), Npy.MAGIC)
                    ? Npy.read(content, budget)
                    : NO_ARRAY;
            if (value instanceof UnsupportedArray) {
                budget.spendContent(size); // It is not read, but the limit is on the whole body after inflation.
            } else if (checksum.getValue() != entry.getCrc()) {
                throw damaged(quoted + " fails its checksum");
            }
            return value;
        } catch (IOException e) {
            throw damaged(quoted + " does not inflate");
        }
    }

    private static Problem damaged(String fault) {
        return new Problem(
                Code.MALFORMED_BODY, "the .npz archive is damaged: " + fault + "; send it as numpy.savez writes it.");
    }

    /** Writes stored members with their sizes first, which every reader takes. */
    public static void write(Map<String, HostTensor> tensors, OutputStream out) throws IOException {
        // The buffer gathers the zip headers, which are written a few bytes at a time.
        try (ZipOutputStream zip = new ZipOutputStream(new BufferedOutputStream(CloseShieldOutputStream.wrap(out)))) {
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
