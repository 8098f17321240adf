package io.warpline.backend.cpu.fourier;

import io.warpline.backend.Bindings;

/**
 * Forward transforms of a long length that has a large prime factor, by Bluestein's method. It multiplies by the chirp
 * exp(-pi i k^2 / n), convolves with the chirp's conjugate by transforms of a power of two, and multiplies again.
 */
final class Bluestein {
    /** The workspace holds this many padded sequences. */
    static final int SEQUENCES = 3;

    private final long n;
    private final FourStep padded;
    private final Roots roots;
    private final Sequence filter;
    private final Sequence spectrum;
    private final Sequence scratch;
    private final Bindings bindings;

    /** The transform that the convolution is made of. */
    static FourStep padded(long n) {
        return FourStep.of(Long.highestOneBit(2 * n - 1) << 1).orElseThrow();
    }

    Bluestein(long n, Sequence workspace, Bindings bindings) {
        this.n = n;
        this.bindings = bindings;
        padded = padded(n);
        roots = new Roots(2 * n);
        long length = padded.length();
        filter = workspace;
        spectrum = workspace.from(length);
        scratch = workspace.from(2 * length);
        Source conjugateChirp = (index, to, at) -> {
            long k = Math.min(index, length - index);
            long power = power(k);
            to[at] = k < n ? roots.real(power) / (double) length : 0;
            to[at + 1] = k < n ? -roots.imag(power) / (double) length : 0;
        };
        padded.run(conjugateChirp, scratch, filter, bindings);
    }

    /** The root of unity that is the chirp's element k. The square is reduced exactly, so that no digit is lost. */
    private long power(long k) {
        return k * k % (2 * n);
    }

    void run(Sequence input, Sink output) {
        Source chirped = (k, to, at) -> {
            to[at] = 0;
            to[at + 1] = 0;
            if (k < n) {
                long power = power(k);
                to[at] = input.real(k) * roots.real(power) - input.imag(k) * roots.imag(power);
                to[at + 1] = input.real(k) * roots.imag(power) + input.imag(k) * roots.real(power);
            }
        };
        // The inverse transform is the forward one between two conjugations.
        Sink filtered = (k, real, imag) -> spectrum.writeProduct(k, real, -imag, filter.real(k), -filter.imag(k));
        Sink unpadded = (k, real, imag) -> {
            if (k < n) {
                long power = power(k);
                output.writeProduct(k, real, -imag, roots.real(power), roots.imag(power));
            }
        };
        padded.run(chirped, scratch, filtered, bindings);
        padded.run(spectrum, scratch, unpadded, bindings);
    }
}
