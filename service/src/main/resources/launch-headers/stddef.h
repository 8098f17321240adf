// What stddef.h adds to the types that are built into NVRTC.
#pragma once
#ifndef offsetof
#define offsetof(type, member) ((size_t)&((type*)0)->member)
#endif

namespace std {
using ::size_t, ::ptrdiff_t;
}
