// The kernels that the stand-in driver runs: those of kernels.cu beside it, and of examples/kernels. It knows each by its name
// alone, and never looks at the compiled code.
#include "kernels.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define ARGUMENT(index, type) (*(type *)launch->arguments[index])
#define IS(name) strstr(launch->symbol, name)

static int is_under(const char *tool) { return getenv("STAND_IN_TOOL") && !strcmp(getenv("STAND_IN_TOOL"), tool); }

static long threads(const Launch *launch, int limit) {
    long count = (long)launch->grid.x * launch->block.x;
    return count < limit ? count : limit;
}

#define PRODUCT(type)                                                                                   \
    int m = ARGUMENT(3, int), n = ARGUMENT(4, int), k = ARGUMENT(5, int);                               \
    for (long row = 0; row < m && row < (long)launch->grid.y * launch->block.y; row++) {                \
        for (long column = 0; column < threads(launch, n); column++) {                                  \
            type sum = 0;                                                                               \
            for (long i = 0; i < k; i++) sum += ARGUMENT(0, type *)[row * k + i] * ARGUMENT(1, type *)[i * n + column]; \
            ARGUMENT(2, type *)[row * n + column] = sum;                                                \
        }                                                                                               \
    }

static int run_example(const Launch *launch) {
    if (IS("hello")) {
        for (unsigned block = 0; block < launch->grid.x; block++) {
            for (unsigned thread = 0; thread < launch->block.x; thread++) printf("Hello from thread %u of block %u\n", thread, block);
        }
    } else if (IS("vector_add")) {
        for (long i = 0; i < threads(launch, ARGUMENT(3, int)); i++) {
            ARGUMENT(2, float *)[i] = ARGUMENT(0, float *)[i] + ARGUMENT(1, float *)[i];
        }
    } else if (IS("int_product")) {
        PRODUCT(unsigned)
    } else if (IS("naive_product") || IS("tiled_product")) {
        PRODUCT(float)
    } else if (IS("racy_sum")) {
        if (is_under("racecheck")) {
            dprintf(FINDINGS, "========= Error: Race reported between Write access at racy_sum()+0x90 in kernel.cu:15\n"
                              "=========     and Read access at racy_sum()+0x100 in kernel.cu:15 [508 hazards]\n=========\n");
        }
        for (long i = 0; i < threads(launch, ARGUMENT(2, int)); i++) *ARGUMENT(1, float *) += ARGUMENT(0, float *)[i];
    } else {
        return NOT_SUPPORTED;
    }
    return 0;
}

int run_kernel(const Launch *launch) {
    if (IS("add_to")) {
        printf("adding %d\n", ARGUMENT(1, int));
        for (long i = 0; i < threads(launch, ARGUMENT(2, int)); i++) ARGUMENT(0, int *)[i] += ARGUMENT(1, int);
    } else if (IS("write_at")) {
        if (is_under("memcheck") && ARGUMENT(2, unsigned) >= allocation_bytes(ARGUMENT(1, void *))) {
            dprintf(FINDINGS, "========= Invalid __global__ write of size 1 bytes\n=========     at write_at()+0x90 in kernel.cu:14\n"
                              "=========     by thread (0,0,0) in block (0,0,0)\n=========\n");
            return LAUNCH_FAILED;
        }
        ARGUMENT(1, signed char *)[ARGUMENT(2, int)] = ARGUMENT(0, signed char *)[ARGUMENT(2, int)];
    } else if (IS("peek")) {
        *ARGUMENT(0, int *) = ARGUMENT(0, int *)[ARGUMENT(1, int)];
    } else if (IS("scalars")) {
        printf("%d %lld %g %g\n", ARGUMENT(0, signed char), ARGUMENT(1, long long), ARGUMENT(2, float), ARGUMENT(3, double));
    } else if (IS("expect_below")) {
        printf("checking %lld\n", ARGUMENT(0, long long));
        if (ARGUMENT(0, long long) >= ARGUMENT(1, int)) {
            fputs("kernel.cu:12: void expect_below(long long, int): block: [0,0,0], thread: [0,0,0] Assertion `x < limit` failed.\n", stderr);
            return ASSERT;
        }
    } else if (IS("bad_address")) {
        return ILLEGAL_ADDRESS;
    } else if (IS("spin")) {
        usleep(1000L * ARGUMENT(0, int));
    } else if (IS("flood")) {
        for (int line = 0; line < ARGUMENT(0, int); line++) printf("line %d\n", line);
    } else if (IS("describe") || IS("many_registers") || IS("in_pairs") || IS("large_stack")) {
        const Extents *g = &launch->grid, *b = &launch->block, *c = &launch->cluster;
        printf("%u %u %u, %u %u %u, %u %u %u, %u\n", g->x, g->y, g->z, b->x, b->y, b->z, c->x, c->y, c->z, launch->shared_bytes);
    } else {
        return run_example(launch);
    }
    return 0;
}
