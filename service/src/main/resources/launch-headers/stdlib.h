// The part of stdlib.h that a kernel can use, and the short names of types that glibc's brings with it.
#pragma once
#include <stddef.h>

typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;

namespace std {
using ::abs, ::labs, ::llabs, ::malloc, ::free;
}
