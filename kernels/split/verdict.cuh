// What f16_survey finds out about a pair of split operands, for the product kernel and the host to act on.
#pragma once

namespace split {

// The bits of Verdict::findings. SplitFindings.java has the same.
constexpr unsigned SOME_MAY_FAIL = 1;  // the product kernel must test each element for underflow
constexpr unsigned MANY_FAIL = 2;      // so many of a sample fail that the float16 product is not worth running
constexpr unsigned REFUSED = 4;        // no split product can keep the bound
constexpr unsigned TF32_OVERFLOWS = 8;
constexpr unsigned A_HAS_INFINITIES = 16, B_HAS_INFINITIES = 32;
constexpr unsigned A_HAS_TINY = 64, B_HAS_TINY = 128;

// An operand that has tiny values is multiplied by 2^TINY_SHIFT before it is split into TF32 parts. That makes every
// float32 a multiple of 2^-126, so that no part is subnormal.
constexpr int TINY_SHIFT = 23;

// The worst that any one of an operand's lines holds.
struct WorstLine {
    unsigned peak;
    unsigned lossy;
    unsigned norm_bits;
    unsigned not_large;
};

// Zeroed before f16_survey.
struct Verdict {
    unsigned findings;
    unsigned failed_samples;
    unsigned finished_blocks;
    WorstLine worst[2];  // of a and of b
};
static_assert(sizeof(Verdict) <= 256, "SplitFloatWorkspace.java lays it out");

}  // namespace split
