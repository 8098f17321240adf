// The test of whether float16's underflow may have cost an element of the product more than the error bound allows.
// Everything here is in scaled values. docs/reference/matmul.md has the derivation.
#pragma once

#include "split/records.cuh"

namespace split {

// What the test needs to know of a row of a or a column of b.
struct LineFacts {
    bool lossy;
    float norm;
    int large;
};

__device__ inline LineFacts facts_of(const Line* record) {
    const uint4 words = __ldg(reinterpret_cast<const uint4*>(record));
    const Line line{words.x, words.y, static_cast<unsigned long long>(words.w) << 32 | words.z};
    return {line.lossy != 0, line.norm(), line.large()};
}

class UnderflowTest {
public:
    // Underflow may take min(k/2 - 20, 2^20) units of 2^-24 of |a||b|. Losses are counted in units of 2^-25.
    __device__ explicit UnderflowTest(int k) : k(k), allowance(min(k - 40, 1 << 21)) {}

    // An element of at least this magnitude passes, whatever its lines hold.
    __device__ float always_passes() const { return 2 * (PEAK_LIMIT + Line::NORM_UNIT) * k / allowance; }

    // |a||b| is at least the element's magnitude. It is also at least LARGE^2 if the two lines have so many large values
    // that two of them must meet, which clears dense operands whose product cancels. A NaN passes.
    __device__ bool fails(const LineFacts& row, const LineFacts& column, float element) const {
        const float loss = (row.lossy ? column.norm : 0) + (column.lossy ? row.norm : 0);
        const float least = row.large + column.large > k ? LARGE * LARGE : 0;
        return loss > allowance * fabsf(element) && loss > allowance * least;
    }

private:
    int k;
    float allowance;
};

}  // namespace split
