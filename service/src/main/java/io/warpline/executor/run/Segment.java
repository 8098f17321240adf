package io.warpline.executor.run;

/** The kernels of a plan that one recording runs: those from {@code first} up to {@code end}, so many times over. */
record Segment(int first, int end, int rounds) {
    int kernelCount() {
        return (end - first) * rounds;
    }
}
