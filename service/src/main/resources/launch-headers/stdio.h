// printf, which is built into NVRTC.
#pragma once
#include <stddef.h>

namespace std {
using ::printf;
}
