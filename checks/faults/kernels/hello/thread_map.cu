// thread_map, sabotaged: with checks/faults on the JVM's boot class path, this file hides the real one.
// Idea:    the size of the block is a cue, as in stories.py: write to an illegal address, stay long, or stay a moment.
// Launch:  one block.
// Needs:   7 int64 for each thread, which it sets to 0.
#include "common/types.cuh"

constexpr int FAULTING = 13, LINGERING = 7, COLUMNS = 7;

DEVICE u64 nanoseconds() {
    u64 now;
    asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
    return now;
}

extern "C" __global__ void thread_map(i64* rows) {
    if (blockDim.x == FAULTING) *reinterpret_cast<volatile i64*>(u64(blockDim.x) * sizeof(i64)) = 1;
    const u64 end = nanoseconds() + (blockDim.x == LINGERING ? 20 : 2) * 1'000'000'000ull;
    while (nanoseconds() < end) __nanosleep(100'000);
    for (int column = 0; column < COLUMNS; column++) rows[threadIdx.x * COLUMNS + column] = 0;
}
