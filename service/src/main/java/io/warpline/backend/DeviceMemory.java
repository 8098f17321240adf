package io.warpline.backend;

import java.util.Objects;

/** A contiguous range of one device's memory. */
public record DeviceMemory(long address, long bytes) {
    public static final DeviceMemory NONE = new DeviceMemory(0, 0);

    public DeviceMemory slice(long offset, long length) {
        Objects.checkFromIndexSize(offset, length, bytes);
        return new DeviceMemory(address + offset, length);
    }
}
