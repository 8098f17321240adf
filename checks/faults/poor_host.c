// Preloaded into a service, this makes its host look poorer than it is, and takes nothing from other processes:
// libraries whose names hold a word of $HIDDEN_LIBRARIES do not load, and the driver promises memory that it lacks.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

static int is_hidden(const char *file) {
    const char *hidden = getenv("HIDDEN_LIBRARIES");
    char *words = strdupa(hidden ? hidden : "");
    for (char *word; file && (word = strsep(&words, " "));) {
        if (*word && strstr(file, word)) return 1;
    }
    return 0;
}

void *dlopen(const char *file, int mode) {
    void *(*real)(const char *, int) = dlsym(RTLD_NEXT, "dlopen");
    return real(is_hidden(file) ? "/nonexistent/hidden.so" : file, mode);
}

// As if another process had taken nearly all the memory that was free when the service started.
int cuMemGetInfo_v2(size_t *free_bytes, size_t *total_bytes) {
    int (*real)(size_t *, size_t *) = dlsym(dlopen("libcuda.so.1", RTLD_LAZY), "cuMemGetInfo_v2");
    int status = real(free_bytes, total_bytes);
    *free_bytes = (size_t)4 << 40;
    return status;
}
