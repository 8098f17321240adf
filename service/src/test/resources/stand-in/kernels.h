// What the stand-in driver shares with its kernels.
#pragma once

// From cuda.h's CUresult.
enum { INVALID_VALUE = 1, OUT_OF_MEMORY = 2, ILLEGAL_ADDRESS = 700, ASSERT = 710, LAUNCH_FAILED = 719, NOT_SUPPORTED = 801 };

// The descriptor on which the stand-in sanitizer reads findings.
enum { FINDINGS = 200 };

typedef struct { unsigned x, y, z; } Extents;

typedef struct {
    const char *symbol;
    Extents grid, block, cluster;
    unsigned shared_bytes;
    void **arguments;
} Launch;

// The size of the allocation that begins at this address.
long allocation_bytes(void *memory);

// Does on the CPU what the kernel of that name does, and gives the status that the driver would.
int run_kernel(const Launch *launch);
