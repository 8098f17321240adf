package io.warpline.backend;

/**
 * The registers, shared memory and occupancy of a compiled kernel that is loaded on a GPU.
 *
 * @param variant the types and options that it was compiled for
 * @param spillBytes local memory a thread: spilled registers and arrays that did not stay in registers
 * @param occupancy the share of an SM's warps that it can keep resident, at {@code blockThreads} a block
 */
public record LoadedKernel(
        String name,
        String variant,
        int registers,
        int sharedBytes,
        int spillBytes,
        int blockThreads,
        double occupancy) {

    public LoadedKernel withoutVariant() {
        return new LoadedKernel(name, "", registers, sharedBytes, spillBytes, blockThreads, occupancy);
    }
}
