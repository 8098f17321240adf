// Comes before every user's source. It has what nvcc includes unasked, less any type that a source written for NVRTC might define.
#pragma once
#include <limits.h>
#include <math.h>

// An instance of this is never defined, and emits no code. Its mangled name holds a kernel's type, with every alias resolved.
template <typename Kernel>
__global__ void __warpline_signature();
