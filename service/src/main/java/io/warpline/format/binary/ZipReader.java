package io.warpline.format.binary;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.warpline.format.io.BinaryInput;
import io.warpline.format.io.BlockStream;
import io.warpline.format.io.BodyBudget;
import io.warpline.format.io.MeteredStream;
import io.warpline.problem.Code;
import io.warpline.problem.Problem;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.zip.CRC32;
import java.util.zip.DataFormatException;
import java.util.zip.Inflater;
import org.jspecify.annotations.Nullable;

/**
 * Reads a zip archive from front to back. The JDK's {@code ZipInputStream} refuses what {@code numpy.savez} writes to a
 * socket or a pipe: stored members whose sizes follow their data.
 */
public final class ZipReader implements AutoCloseable {
    public static final int LOCAL_HEADER = 0x04034B50;
    public static final int END_RECORD = 0x06054B50;

    private static final int DESCRIPTOR = 0x08074B50;
    private static final int DIRECTORY_ENTRY = 0x02014B50;
    private static final int ZIP64_END_RECORD = 0x06064B50;
    private static final int ZIP64_LOCATOR = 0x07064B50;
    private static final int ZIP64_EXTRA = 1;
    private static final long ZIP64_MARK = 0xFFFFFFFFL;
    private static final int ENCRYPTED = 1;
    private static final int SIZES_FOLLOW = 8;
    private static final int STORED = 0;
    private static final int DEFLATED = 8;
    /** A descriptor's signature, its checksum, and the low half of its first size. */
    private static final int DESCRIPTOR_START = 12;

    /** Each costs a new look ahead. In real data one comes by chance once in 2^64 places. */
    private static final int MOST_FALSE_DESCRIPTORS = 16;

    private final BinaryInput in;
    private final Inflater inflater = new Inflater(true);
    private final byte[] deflated = new byte[1 << 14];
    private int members;

    ZipReader(BinaryInput in) {
        this.in = in;
    }

    /** The next member, once the last is finished or skipped; null at the end of the archive. */
    @Nullable
    Member next() throws IOException {
        int signature = signature();
        if (signature != LOCAL_HEADER) {
            readDirectory(signature);
            return null;
        }
        members++;
        return new Member(in.take(26, "a zip member's header"));
    }

    private int signature() throws IOException {
        return in.take(Integer.BYTES, "the next record of the zip archive").getInt();
    }

    /** The directory adds nothing, but an archive that lacks it was cut short and may lack members too. */
    private void readDirectory(int first) throws IOException {
        String what = "the zip directory";
        int signature = first;
        int listed = 0;
        for (; signature == DIRECTORY_ENTRY && listed < members; signature = signature(), listed++) {
            ByteBuffer entry = in.take(42, what);
            in.discard((long) entry.getChar(24) + entry.getChar(26) + entry.getChar(28), what);
        }
        if (signature == ZIP64_END_RECORD) {
            in.discard(in.take(Long.BYTES, what).getChar(), what);
            signature = signature();
        }
        if (signature == ZIP64_LOCATOR) {
            in.discard(16, what);
            signature = signature();
        }
        if (signature != END_RECORD || listed != members) {
            throw damaged("its directory does not match its members");
        }
        in.discard(in.take(18, what).getChar(16), what);
        in.requireEnd("the zip archive");
    }

    @Override
    public void close() {
        inflater.end();
    }

    private static Problem damaged(String fault) {
        return new Problem(
                Code.MALFORMED_BODY, "the .npz archive is damaged: " + fault + "; send it as numpy.savez writes it.");
    }

    /** A member's content, inflated. */
    final class Member extends BlockStream {
        private final String name;
        private final boolean stored;
        private final boolean sizesFollow;
        private final CRC32 checksum = new CRC32();
        private int expectedChecksum;
        private boolean zip64;
        private long packedSize;
        private long size;
        private long packedRead;
        private long read;
        private int fed;
        private int falseDescriptors;
        private boolean ended;

        private Member(ByteBuffer header) throws IOException {
            name = new String(in.takeBytes(header.getChar(22), "a zip member's name"), UTF_8);
            int method = header.getChar(4);
            if ((header.getChar(2) & ENCRYPTED) != 0 || (method != STORED && method != DEFLATED)) {
                throw new Problem(
                        Code.UNSUPPORTED_FORMAT,
                        "the member %s is encrypted, or neither stored nor deflated; use numpy.savez or savez_compressed."
                                .formatted(Problem.quote(name)));
            }
            stored = method == STORED;
            sizesFollow = (header.getChar(2) & SIZES_FOLLOW) != 0;
            expectedChecksum = header.getInt(10);
            packedSize = Integer.toUnsignedLong(header.getInt(14));
            size = Integer.toUnsignedLong(header.getInt(18));
            readExtras(in.take(header.getChar(24), "a zip member's header"));
            inflater.reset();
        }

        private void readExtras(ByteBuffer extras) {
            for (int at = 0; at + 4 <= extras.limit(); at += 4 + extras.getChar(at + 2)) {
                if (extras.getChar(at) == ZIP64_EXTRA && at + 20 <= extras.limit()) {
                    zip64 = true;
                    size = size == ZIP64_MARK ? extras.getLong(at + 4) : size;
                    packedSize = packedSize == ZIP64_MARK ? extras.getLong(at + 12) : packedSize;
                }
            }
            if (size < 0 || packedSize < 0) {
                throw damaged(Problem.quote(name) + " has an impossible size");
            }
        }

        String name() {
            return name;
        }

        /** The most bytes that the content can have. Deflate gains at most 1,032 to 1. */
        long bound() {
            long left = stored ? in.maxRemaining() : 1032 * Math.min(in.maxRemaining(), BinaryInput.UNBOUNDED / 1032);
            return sizesFollow ? left : Math.min(size, left);
        }

        @Override
        protected int readBlock(byte[] buffer, int offset, int length) throws IOException {
            int count = ended ? -1 : stored ? copy(buffer, offset, length) : inflate(buffer, offset, length);
            if (count >= 0) {
                checksum.update(buffer, offset, count);
                read += count;
            } else if (!ended) {
                ended = true;
                verify();
            }
            return count;
        }

        private int copy(byte[] buffer, int offset, int length) throws IOException {
            int wanted = sizesFollow ? untilDescriptor(length) : (int) Math.min(length, packedSize - packedRead);
            if (wanted == 0) {
                return -1;
            }
            int count = in.read(buffer, offset, wanted);
            if (count < 0) {
                throw cutShort();
            }
            packedRead += count;
            return count;
        }

        /** How many of the next bytes are content. A descriptor is known by its signature, checksum and size. */
        private int untilDescriptor(int most) throws IOException {
            int span = Math.min(most, deflated.length);
            ByteBuffer ahead = ByteBuffer.wrap(in.peek(span + DESCRIPTOR_START)).order(ByteOrder.LITTLE_ENDIAN);
            int last = Math.min(span, ahead.limit() - DESCRIPTOR_START);
            if (last <= 0) {
                throw cutShort();
            }
            for (int at = 0; at < last; at++) {
                if (ahead.getInt(at) == DESCRIPTOR && ahead.getInt(at + 8) == (int) (packedRead + at)) {
                    if (at > 0 || ahead.getInt(4) == (int) checksum.getValue()) {
                        return at;
                    }
                    if (++falseDescriptors > MOST_FALSE_DESCRIPTORS) {
                        throw damaged(Problem.quote(name) + " fails its checksum");
                    }
                }
            }
            return last;
        }

        private int inflate(byte[] buffer, int offset, int length) throws IOException {
            try {
                while (!inflater.finished()) {
                    int count = inflater.inflate(buffer, offset, length);
                    if (count > 0) {
                        return count;
                    }
                    if (inflater.needsInput() && !inflater.finished()) {
                        fed = in.read(deflated);
                        if (fed < 0) {
                            throw cutShort();
                        }
                        packedRead += fed;
                        inflater.setInput(deflated, 0, fed);
                    }
                }
            } catch (DataFormatException e) {
                throw damaged(Problem.quote(name) + " does not inflate");
            }
            int spare = inflater.getRemaining();
            in.unread(deflated, fed - spare, spare);
            packedRead -= spare;
            return -1;
        }

        private void verify() throws IOException {
            if (sizesFollow) {
                int first = signature();
                expectedChecksum = first == DESCRIPTOR ? signature() : first;
                boolean wide = zip64 || Math.max(read, packedRead) >= ZIP64_MARK;
                ByteBuffer sizes = in.take(wide ? 16 : 8, "a zip member's sizes");
                size = wide ? sizes.getLong(8) : Integer.toUnsignedLong(sizes.getInt(4));
            }
            if (size != read || expectedChecksum != (int) checksum.getValue()) {
                throw damaged(Problem.quote(name) + " fails its checksum");
            }
        }

        /** Passes what is left, without inflating it if its size is known. */
        void skipRest(BodyBudget budget) throws IOException {
            if (ended) {
                return;
            }
            if (sizesFollow) {
                new MeteredStream(this, budget::spendContent).transferTo(OutputStream.nullOutputStream());
            } else if (packedRead <= packedSize) {
                in.discard(packedSize - packedRead, "the member " + Problem.quote(name));
            } else if (packedRead - packedSize <= fed) {
                int spare = (int) (packedRead - packedSize);
                in.unread(deflated, fed - spare, spare);
            } else {
                throw damaged(Problem.quote(name) + " is longer than its header says");
            }
        }

        private Problem cutShort() {
            return new Problem(
                    Code.MALFORMED_BODY,
                    "the body is truncated inside the member %s; send all of it (with curl, --data-binary)."
                            .formatted(Problem.quote(name)));
        }
    }
}
