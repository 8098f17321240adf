package io.warpline.backend;

/**
 * Kernels that a {@link Lane} has recorded, to run them again with one call. On a GPU this is a CUDA graph. It holds
 * the addresses that the kernels were bound to, so it is valid only for a job whose buffers lie at those addresses.
 */
public interface Recording extends AutoCloseable {
    /** A kernel with its memory. The bindings are not kept, and are asked only for addresses. */
    record BoundKernel(Kernel kernel, Bindings bindings) {}

    /** Puts the kernels in the stream of the lane that recorded them. Only that lane's thread may call this. */
    void replay();

    /** One kernel's time in the latest replay of a timed recording, once the lane has passed it. */
    long nanosOf(int kernel);

    /** Any lane of the device may close it, once its own lane has passed the latest replay. */
    @Override
    void close();
}
