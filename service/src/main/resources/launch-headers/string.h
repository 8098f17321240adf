// The part of string.h that a kernel can use.
#pragma once
#include <stddef.h>

namespace std {
using ::memcpy, ::memset;
}
