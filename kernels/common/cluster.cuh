// Clusters of blocks, which can reach each other's shared memory. They need compute capability 9.0.
#pragma once
#include "common/types.cuh"

// The two halves of a barrier over all threads of the cluster. It also makes their earlier writes visible.
DEVICE void arrive_in_cluster() { asm volatile("barrier.cluster.arrive;" ::: "memory"); }
DEVICE void wait_for_cluster() { asm volatile("barrier.cluster.wait;" ::: "memory"); }

DEVICE void sync_cluster() {
    arrive_in_cluster();
    wait_for_cluster();
}

// The place of `variable` in the shared memory of the block `rank`, which must have started and not ended.
template <class T> DEVICE T* in_block(T* variable, u32 rank) {
    T* remote;
    asm("mapa.u64 %0, %1, %2;" : "=l"(remote) : "l"(variable), "r"(rank));
    return remote;
}
