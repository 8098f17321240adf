// A stand-in for NVIDIA's driver, with which tests run the service and its kernel workers on a machine that has no GPU.
// It is one "GPU" of 2 GiB, whose memory is the host's. Streams do their work at once, and kernels.c runs a few kernels by name.
// It aborts the process where the real driver's documentation says that the behaviour is undefined.
//
//   gcc -shared -fPIC -O2 -pthread -Wl,-soname,libcuda.so.1 -o FOLDER/libcuda.so.1 libcuda.c kernels.c
#define _GNU_SOURCE
#include <poll.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <time.h>
#include <unistd.h>

#include "kernels.h"

#define TOTAL_BYTES (2L << 30)
#define GRANULE (2L << 20)
#define SUCCEEDS(name) int name(void) { return 0; }
#define GIVES_HANDLE(name) int name(void **handle) { *handle = (void *)1; return 0; }

// The device

SUCCEEDS(cuInit)
SUCCEEDS(cuCtxSetCurrent)
SUCCEEDS(cuCtxPushCurrent_v2)
SUCCEEDS(cuCtxPopCurrent_v2)
SUCCEEDS(cuCtxSynchronize)
SUCCEEDS(cuCtxSetLimit)
SUCCEEDS(cuDevicePrimaryCtxRelease_v2)
GIVES_HANDLE(cuDevicePrimaryCtxRetain)

int cuGetExportTable(void) { return NOT_SUPPORTED; }  // NVRTC asks for this, to find its cache.
int cuDriverGetVersion(int *version) { *version = 13000; return 0; }
int cuDeviceGetCount(int *count) { *count = 1; return 0; }
int cuDeviceGet(int *device, int ordinal) { *device = ordinal; return 0; }
int cuDeviceGetName(char *name, int length) { snprintf(name, length, "Stand-in GPU"); return 0; }
int cuDeviceGetUuid(char *uuid) { memset(uuid, 1, 16); return 0; }
int cuDeviceTotalMem_v2(size_t *bytes) { *bytes = TOTAL_BYTES; return 0; }
int cuCtxGetStreamPriorityRange(int *least, int *greatest) { *least = *greatest = 0; return 0; }

int cuDeviceGetAttribute(int *value, int attribute) {
    // Threads a block, the warp, SMs, threads an SM, compute capability, float64's ratio, shared memory, pools and clusters.
    static const int values[256] = {
        [1] = 1024, [10] = 32, [16] = 132, [39] = 2048, [75] = 9, [87] = 2, [97] = 232448, [115] = 1, [120] = 1};
    *value = values[attribute];
    return 0;
}

int cuGetErrorName(int status, const char **name) {
    *name = status == OUT_OF_MEMORY     ? "CUDA_ERROR_OUT_OF_MEMORY"
            : status == ILLEGAL_ADDRESS ? "CUDA_ERROR_ILLEGAL_ADDRESS"
            : status == ASSERT          ? "CUDA_ERROR_ASSERT"
            : status == NOT_SUPPORTED   ? "CUDA_ERROR_NOT_SUPPORTED"
                                        : "CUDA_ERROR_INVALID_VALUE";
    return 0;
}

// Memory. New memory holds rubbish, and the pool keeps what is freed until it is trimmed. A page before each block describes it.

typedef struct {
    long bytes;
    int file;        // which holds the block, if it can be exported
    int importer;    // a socket that the importing process holds open, or 0
    char name[64];   // of the socket on which that process listens
    atomic_int freed;
    pthread_t sender;
} Block;

#define HEADER 4096
static Block *block_of(char *memory) { return (Block *)(memory - HEADER); }

long allocation_bytes(void *memory) { return block_of(memory)->bytes; }

static pthread_mutex_t books = PTHREAD_MUTEX_INITIALIZER;
static long direct_bytes, pool_used, pool_reserved;

static int account(long direct, long pooled) {
    pthread_mutex_lock(&books);
    long reserved = pool_used + pooled > pool_reserved ? pool_used + pooled : pool_reserved;
    int fits = direct_bytes + direct + reserved <= TOTAL_BYTES;
    if (fits) direct_bytes += direct, pool_used += pooled, pool_reserved = reserved;
    pthread_mutex_unlock(&books);
    return fits;
}

static char *map_block(long bytes, int file) {
    char *memory = (char *)mmap(0, HEADER + bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + HEADER;
    if (file && mmap(memory, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) == MAP_FAILED) abort();
    block_of(memory)->bytes = bytes;
    return memory;
}

static char *with_rubbish(char *memory) {
    long bytes = block_of(memory)->bytes;
    return memset(memory, 0x77, bytes < GRANULE ? bytes : GRANULE);
}

static int unmap_block(char *memory) { return munmap(block_of(memory), HEADER + block_of(memory)->bytes); }

SUCCEEDS(cuMemPoolSetAttribute)
GIVES_HANDLE(cuDeviceGetDefaultMemPool)

int cuMemPoolTrimTo(void) {
    pthread_mutex_lock(&books);
    pool_reserved = pool_used;
    return pthread_mutex_unlock(&books);
}

int cuMemGetInfo_v2(size_t *free_bytes, size_t *total) {
    *free_bytes = TOTAL_BYTES - direct_bytes - pool_reserved;
    *total = TOTAL_BYTES;
    return 0;
}

int cuMemAllocAsync(char **memory, long bytes) {
    if (!account(0, bytes)) return OUT_OF_MEMORY;
    *memory = with_rubbish(map_block(bytes, 0));
    return 0;
}

int cuMemFreeAsync(char *memory) {
    account(0, -block_of(memory)->bytes);
    return unmap_block(memory);
}

int cuMemAlloc_v2(char **memory, long bytes) {
    if (!account(bytes, 0)) return OUT_OF_MEMORY;
    int file = bytes % GRANULE ? 0 : memfd_create("stand-in-arena", MFD_CLOEXEC);
    if (file && ftruncate(file, bytes)) abort();
    *memory = with_rubbish(map_block(bytes, file));
    block_of(*memory)->file = file;
    return 0;
}

int cuMemFree_v2(char *memory) {
    Block *block = block_of(memory);
    block->freed = 1;
    if (block->name[0]) pthread_join(block->sender, 0);
    if (block->importer) {
        if (poll(&(struct pollfd){block->importer, POLLRDHUP}, 1, 0) != 1) abort();  // It is still mapped there.
        close(block->importer);
    }
    if (block->file) close(block->file);
    account(-block->bytes, 0);
    return unmap_block(memory);
}

int cuMemHostAlloc(void **memory, size_t bytes) { *memory = malloc(bytes); return 0; }
int cuMemFreeHost(void *memory) { free(memory); return 0; }

int cuMemsetD8_v2(void *to, unsigned char value, size_t bytes) { memset(to, value, bytes); return 0; }
int cuMemsetD8Async(void *to, unsigned char value, size_t bytes) { return cuMemsetD8_v2(to, value, bytes); }
int cuMemcpyDtoH_v2(void *to, void *from, size_t bytes) { memmove(to, from, bytes); return 0; }
int cuMemcpyDtoHAsync_v2(void *to, void *from, size_t bytes) { return cuMemcpyDtoH_v2(to, from, bytes); }
int cuMemcpyHtoDAsync_v2(void *to, void *from, size_t bytes) { return cuMemcpyDtoH_v2(to, from, bytes); }
int cuMemcpyDtoDAsync_v2(void *to, void *from, size_t bytes) { return cuMemcpyDtoH_v2(to, from, bytes); }

// Sharing memory. A confined process can open none of the exporter's files and connect to nothing. So it listens on an abstract
// socket that the handle names, and a thread of the exporter sends the block's file there.

typedef struct { char name[56]; long bytes; } IpcHandle;
typedef union { struct cmsghdr header; char room[CMSG_SPACE(sizeof(int))]; } FileMessage;

static struct sockaddr_un address_of(const char *name) {
    struct sockaddr_un address = {AF_UNIX};
    strcpy(address.sun_path + 1, name);
    return address;
}

static void *send_file(void *exported) {
    Block *block = exported;
    struct sockaddr_un address = address_of(block->name);
    int peer = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    while (connect(peer, (struct sockaddr *)&address, sizeof address)) {
        if (block->freed) return close(peer), NULL;
        usleep(500);
    }
    FileMessage file = {{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS}};
    memcpy(CMSG_DATA(&file.header), &block->file, sizeof(int));
    sendmsg(peer, &(struct msghdr){0, 0, &(struct iovec){"x", 1}, 1, &file, sizeof file}, MSG_NOSIGNAL);
    block->importer = peer;
    return NULL;
}

int cuIpcGetMemHandle(IpcHandle *handle, char *memory) {
    static atomic_int count;
    Block *block = block_of(memory);
    if (!block->file) return INVALID_VALUE;  // The real driver would expose its neighbours.
    snprintf(handle->name, sizeof handle->name, "stand-in-gpu-%d-%d", getpid(), ++count);
    handle->bytes = block->bytes;
    strcpy(block->name, handle->name);
    return pthread_create(&block->sender, 0, send_file, block);
}

int cuIpcOpenMemHandle_v2(char **memory, IpcHandle handle, unsigned flags) {
    struct sockaddr_un address = address_of(handle.name);
    int listener = socket(AF_UNIX, SOCK_STREAM, 0);
    if (flags != 1 || bind(listener, (struct sockaddr *)&address, sizeof address) || listen(listener, 1)) return INVALID_VALUE;
    int peer = accept(listener, 0, 0), file;
    close(listener);
    FileMessage message;
    if (recvmsg(peer, &(struct msghdr){0, 0, &(struct iovec){&file, 1}, 1, &message, sizeof message}, 0) != 1) abort();
    memcpy(&file, CMSG_DATA(&message.header), sizeof file);
    *memory = map_block(handle.bytes, file);
    block_of(*memory)->importer = peer;
    return close(file);
}

int cuIpcCloseMemHandle(char *memory) {
    close(block_of(memory)->importer);
    return unmap_block(memory);
}

// Streams and events. A kernel's failure is reported when its stream is next waited for, and ever after.

static int sticky_status, is_worker;

GIVES_HANDLE(cuStreamCreateWithPriority)
SUCCEEDS(cuStreamDestroy_v2)
SUCCEEDS(cuStreamWaitEvent)
SUCCEEDS(cuEventSynchronize)

int cuStreamCreate(void **stream) { is_worker = 1; return cuStreamCreateWithPriority(stream); }
int cuStreamSynchronize(void) { return sticky_status; }
int cuEventCreate(double **event) { *event = calloc(1, sizeof(double)); return 0; }
int cuEventDestroy_v2(double *event) { free(event); return 0; }
int cuEventElapsedTime(float *millis, double *start, double *end) { *millis = *end - *start; return 0; }

int cuEventRecord(double *event) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *event = now.tv_sec * 1e3 + now.tv_nsec / 1e6;
    return 0;
}

// Modules. A module is the name of its kernel.

#define NAME_BYTES 256
static int dynamic_shared_bytes = 48 << 10, largest_cluster = 8;

int cuModuleLoadData(char **module, const char *image) {
    *module = calloc(1, NAME_BYTES);
    return memcmp(image, "\177ELF", 4) ? INVALID_VALUE : 0;
}

int cuModuleUnload(char *module) { free(module); return 0; }
int cuModuleGetFunction(char **function, char *module, const char *name) { *function = strncpy(module, name, NAME_BYTES - 1); return 0; }

int cuFuncGetAttribute(int *value, int attribute, const char *function) {
    int fixed_pairs = strstr(function, "in_pairs") != NULL;
    *value = attribute == 0    ? (strstr(function, "many_registers") ? 256 : 1024)
             : attribute == 11 ? 2 * fixed_pairs
             : attribute == 12 || attribute == 13 ? fixed_pairs
                                                  : 0;
    return 0;
}

int cuFuncSetAttribute(void *function, int attribute, int value) {
    if (attribute == 8) dynamic_shared_bytes = value;
    if (attribute == 14) largest_cluster = 16;
    return 0;
}

int cuOccupancyMaxPotentialClusterSize(int *size, const char *function) {
    *size = strstr(function, "many_registers") ? 8 : largest_cluster;
    return 0;
}

int cuOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, void *function, int threads) {
    int fitting = 2048 / ((threads + 31) / 32 * 32);
    *blocks = fitting < 32 ? fitting : 32;
    return 0;
}

// Launches. The service's own kernels are refused. A graph can only be a worker's: an event, a kernel and an event.

typedef struct {
    Extents grid, block;
    unsigned shared_bytes;
    void *stream;
    struct { int id, padding; Extents cluster; char rest[52]; } *attributes;
    unsigned attribute_count;
} LaunchConfig;

static struct { double *start, *end; Launch launch; } graph;

// A loop sets, copies and counts with the service's elementwise kernel. With STAND_IN_LOOPS set, that kernel is taken to give
// one element of 8 bytes: its constant, plus its operand if it has one. Its first argument is the operand's address, the
// output's, and the constant, which is 0 in a copy and is small.
int cuLaunchKernel(const char *function, int gx, int gy, int gz, int bx, int by, int bz, int shared, void *stream, long **arguments) {
    if (!getenv("STAND_IN_LOOPS") || strcmp(function, "elementwise")) return NOT_SUPPORTED;
    long *words = arguments[0];
    int has_operand = words[1] > 1L << 32;
    *(long *)words[has_operand] = words[has_operand + 1] + (has_operand ? *(long *)words[0] : 0);
    return 0;
}

SUCCEEDS(cuGraphDestroy)
SUCCEEDS(cuGraphExecDestroy)
GIVES_HANDLE(cuGraphInstantiateWithFlags)

int cuStreamBeginCapture_v2(void) { graph.start = NULL; return is_worker ? 0 : NOT_SUPPORTED; }
int cuStreamEndCapture(void *stream, void **captured) { *captured = &graph; return 0; }
int cuEventRecordWithFlags(double *event) { *(graph.start ? &graph.end : &graph.start) = event; return 0; }

int cuLaunchKernelEx(const LaunchConfig *config, const char *function, void **arguments) {
    if (config->shared_bytes > dynamic_shared_bytes) return INVALID_VALUE;
    if (config->attribute_count && config->attributes->id != 4) return INVALID_VALUE;
    Extents cluster = config->attribute_count ? config->attributes->cluster : (Extents){1, 1, 1};
    graph.launch = (Launch){function, config->grid, config->block, cluster, config->shared_bytes, arguments};
    return 0;
}

int cuGraphLaunch(void) {
    cuEventRecord(graph.start);
    sticky_status = sticky_status ? sticky_status : run_kernel(&graph.launch);
    return cuEventRecord(graph.end);
}
