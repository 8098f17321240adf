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

    static String newPath(boolean durable) {
        String id = UUID.randomUUID().toString();
        return (durable ? FOLDER + "/" + id.substring(0, 2) : SCRATCH_FOLDER) + "/" + id + ".safetensors";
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
