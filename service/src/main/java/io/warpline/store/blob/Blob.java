package io.warpline.store.blob;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.UUID;
import java.util.zip.CRC32C;

/** The record of a finished blob. It has a checksum for each block, so that a few rows can be read and trusted. */
public record Blob(String path, long bytes, int blockBytes, ByteBuffer checksums) {
    public static final String FOLDER = "blobs";
    public static final String SCRATCH_FOLDER = "scratch";
    public static final String COLUMNS = "path, bytes, block_bytes, checksums";

    private static final int MIN_BLOCK = 64 << 10;
    private static final int MAX_BLOCK = 4 << 20;
    private static final int TARGET_BLOCKS = 4096;

    public static Blob from(ResultSet row) throws SQLException {
        return new Blob(
                row.getString("path"),
                row.getLong("bytes"),
                row.getInt("block_bytes"),
                ByteBuffer.wrap(row.getBytes("checksums")));
    }

    static String newPath() {
        String id = UUID.randomUUID().toString();
        return FOLDER + "/" + id.substring(0, 2) + "/" + id + ".safetensors";
    }

    /** The record of a new scratch file, which is to hold just these bytes. */
    public static Blob scratchOf(MemorySegment content) {
        long bytes = content.byteSize();
        int blockBytes = blockBytesFor(bytes);
        ByteBuffer checksums = ByteBuffer.allocate(Math.toIntExact(Math.ceilDiv(bytes, blockBytes) * Integer.BYTES));
        for (long at = 0; at < bytes; at += blockBytes) {
            checksums.putInt(checksum(content.asSlice(at, Math.min(blockBytes, bytes - at))));
        }
        return new Blob(SCRATCH_FOLDER + "/" + UUID.randomUUID(), bytes, blockBytes, checksums);
    }

    public static boolean isScratch(String path) {
        return path.startsWith(SCRATCH_FOLDER);
    }

    /** A power of two: small enough that reading one row is cheap, large enough to keep the record small. */
    static int blockBytesFor(long bytes) {
        return Math.clamp(2 * Long.highestOneBit(bytes / TARGET_BLOCKS), MIN_BLOCK, MAX_BLOCK);
    }

    static int checksum(MemorySegment block) {
        CRC32C crc = new CRC32C();
        crc.update(block.asByteBuffer());
        return (int) crc.getValue();
    }

    boolean matches(long block, MemorySegment content) {
        return checksums.getInt(Math.toIntExact(block * Integer.BYTES)) == checksum(content);
    }
}
