package io.warpline.backend.cpu.elementwise;

/** Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Of two 32-bit words in a long, the first is the lower. */
record Philox(long low, long high) {
    private static final int ROUNDS = 10;
    private static final long WORD = 0xFFFFFFFFL;

    /** The block of random bits for this counter. */
    Philox encrypt(long key) {
        int c0 = (int) low;
        int c1 = (int) (low >>> 32);
        int c2 = (int) high;
        int c3 = (int) (high >>> 32);
        int k0 = (int) key;
        int k1 = (int) (key >>> 32);
        for (int round = 0; round < ROUNDS; round++) {
            long first = (c0 & WORD) * 0xD2511F53L;
            long second = (c2 & WORD) * 0xCD9E8D57L;
            c0 = (int) (second >>> 32) ^ c1 ^ k0;
            c1 = (int) second;
            c2 = (int) (first >>> 32) ^ c3 ^ k1;
            c3 = (int) first;
            k0 += 0x9E3779B9;
            k1 += 0xBB67AE85;
        }
        return new Philox((long) c1 << 32 | (c0 & WORD), (long) c3 << 32 | (c2 & WORD));
    }
}
