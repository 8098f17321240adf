package io.warpline.backend.cpu.fourier;

/** Takes the complex numbers that a transform gives, in any order and from several threads at once. */
interface Sink {
    void write(long index, double real, double imag);

    default void writeProduct(long index, double real, double imag, double byReal, double byImag) {
        write(index, real * byReal - imag * byImag, real * byImag + imag * byReal);
    }
}
