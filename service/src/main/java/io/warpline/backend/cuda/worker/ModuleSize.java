package io.warpline.backend.cuda.worker;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Works out the device memory that a module takes. A small cubin can declare variables of any size. */
final class ModuleSize {
    private static final int ELF_MAGIC = 0x464c457f;

    // Offsets in an ELF64 file's header, and in the header of a section.
    private static final int SECTIONS_OFFSET = 0x28;
    private static final int SECTION_BYTES = 0x3a;
    private static final int SECTION_COUNT = 0x3c;
    private static final int FLAGS = 0x08;
    private static final int SIZE = 0x20;

    /** The flag of a section that takes memory when the module is loaded. */
    private static final long ALLOCATED = 2;

    private ModuleSize() {}

    /** The sum of a cubin's sections that are loaded, or the length of PTX. An image that cannot be read is too large for any limit. */
    static long of(byte[] image) {
        ByteBuffer file = ByteBuffer.wrap(image).order(ByteOrder.LITTLE_ENDIAN);
        try {
            if (file.getInt(0) != ELF_MAGIC) {
                return image.length;
            }
            long bytes = 0;
            for (int index = 0; index < file.getChar(SECTION_COUNT); index++) {
                int section =
                        Math.toIntExact(file.getLong(SECTIONS_OFFSET) + (long) index * file.getChar(SECTION_BYTES));
                if ((file.getLong(section + FLAGS) & ALLOCATED) != 0) {
                    long size = file.getLong(section + SIZE);
                    bytes = Math.addExact(bytes, size < 0 ? Long.MAX_VALUE : size);
                }
            }
            return bytes;
        } catch (IndexOutOfBoundsException | ArithmeticException malformed) {
            return Long.MAX_VALUE;
        }
    }
}
