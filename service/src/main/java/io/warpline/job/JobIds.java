package io.warpline.job;

import java.util.concurrent.ThreadLocalRandom;

/** Job ids are ULIDs: ten characters of time in milliseconds, then sixteen random ones, so they sort by age. */
final class JobIds {
    private static final String ALPHABET = "0123456789ABCDEFGHJKMNPQRSTVWXYZ";

    private JobIds() {}

    static String next() {
        return next(System.currentTimeMillis());
    }

    /** An id that sorts among others by the time {@code millis}. */
    static String next(long millis) {
        StringBuilder id = new StringBuilder();
        append(id, millis, 10);
        append(id, ThreadLocalRandom.current().nextLong(), 8);
        append(id, ThreadLocalRandom.current().nextLong(), 8);
        return id.toString();
    }

    private static void append(StringBuilder id, long bits, int characters) {
        for (int shift = 5 * (characters - 1); shift >= 0; shift -= 5) {
            id.append(ALPHABET.charAt((int) (bits >>> shift & 31)));
        }
    }
}
