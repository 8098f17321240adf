package io.warpline.backend.cpu.fourier;

/** The roots of unity exp(-2 pi i k / order), each as a product from two tables of about sqrt(order) entries. */
final class Roots {
    private final int shift;
    private final double[] coarse;
    private final double[] fine;

    Roots(long order) {
        shift = (Long.SIZE - Long.numberOfLeadingZeros(order)) / 2;
        coarse = table((int) (order >> shift) + 1, 1L << shift, order);
        fine = table(1 << shift, 1, order);
    }

    private static double[] table(int count, long step, long order) {
        double[] table = new double[2 * count];
        for (int k = 0; k < count; k++) {
            long power = k * step;
            double angle = -Math.TAU * ((double) (2 * power > order ? power - order : power) / (double) order);
            table[2 * k] = Math.cos(angle);
            table[2 * k + 1] = Math.sin(angle);
        }
        return table;
    }

    /** For k from 0 up to the order, as {@link #imag} is. */
    double real(long k) {
        int high = 2 * (int) (k >> shift);
        int low = 2 * (int) (k & ((1L << shift) - 1));
        return coarse[high] * fine[low] - coarse[high + 1] * fine[low + 1];
    }

    double imag(long k) {
        int high = 2 * (int) (k >> shift);
        int low = 2 * (int) (k & ((1L << shift) - 1));
        return coarse[high] * fine[low + 1] + coarse[high + 1] * fine[low];
    }
}
