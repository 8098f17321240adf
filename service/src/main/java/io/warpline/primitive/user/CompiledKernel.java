package io.warpline.primitive.user;

/**
 * What the compiler made of a {@link KernelCode} for one architecture.
 *
 * @param symbol the kernel's name in the image
 * @param image what the driver loads: a cubin, or PTX as a C string
 * @param log the compiler's warnings, with the user's own line numbers
 * @param sharedBytes its static shared memory
 * @param spillBytes local memory a thread: spilled registers and arrays that did not stay in registers
 */
@SuppressWarnings("ArrayRecordComponent") // It is never compared.
public record CompiledKernel(
        KernelSignature signature,
        String architecture,
        String symbol,
        byte[] image,
        String ptx,
        String log,
        int registers,
        int sharedBytes,
        int spillBytes) {}
