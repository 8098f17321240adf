// cluster_histogram: adds to each bin of out the number of values that fall in it.
// Idea:    the blocks of a cluster pool their shared memory, and so hold more bins than one could. The block of rank r
//          keeps the bins b with b % CLUSTER == r, and the others add to them across the cluster.
// Launch:  clusters of CLUSTER blocks, each block with 4 * ceil(bins / CLUSTER) bytes of dynamic shared memory.
// Needs:   compute capability 9.0.
#include "common/cluster.cuh"
#include "lab/histogram.cuh"
#include "variant.cuh"

// Adds 1 at the place of `counter` in the shared memory of the block `rank`.
DEVICE void count_in_block(u32* counter, u32 rank) {
    u32 remote;
    asm("mapa.shared::cluster.u32 %0, %1, %2;" : "=r"(remote) : "r"(u32(__cvta_generic_to_shared(counter))), "r"(rank));
    asm volatile("red.relaxed.cluster.shared::cluster.add.u32 [%0], 1;" ::"r"(remote) : "memory");
}

extern "C" __global__ void __launch_bounds__(THREADS)
cluster_histogram(const u32* __restrict__ in, u32* __restrict__ out, u32 count, u32 bins) {
    extern __shared__ u32 counters[];
    const u32 first_bin = threadIdx.x * CLUSTER + blockIdx.x % CLUSTER;
    for (u32 bin = first_bin; bin < bins; bin += THREADS * CLUSTER) counters[bin / CLUSTER] = 0;
    sync_cluster();
    for_each_bin(in, count, bins, [](u32 bin) { count_in_block(counters + bin / CLUSTER, bin % CLUSTER); });
    // No block may read its counters, or end, while another can still add to them.
    sync_cluster();
    for (u32 bin = first_bin; bin < bins; bin += THREADS * CLUSTER) atomicAdd(out + bin, counters[bin / CLUSTER]);
}
