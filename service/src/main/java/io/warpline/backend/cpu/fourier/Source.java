package io.warpline.backend.cpu.fourier;

/** The complex numbers that a transform reads. Several threads may read at once. */
interface Source {
    /** Puts a number's real part in {@code to[at]}, and its imaginary part after it. */
    void read(long index, double[] to, int at);
}
