// What the portable matmul kernels share: c = alpha * a @ b + beta * c, for operands of type IN and a result of type OUT.
//
// Half types add up in float32, and integers in an unsigned type, which wraps as the contract asks. A product with a
// long k and few outputs is cut into slices along k. Each slice then leaves its sums in `partials`, for sum_slices.
#pragma once
#include "common/types.cuh"
#include "variant.cuh"

using Accumulator = Wrapping<OUT>;

DEVICE Accumulator multiply_add(Accumulator a, Accumulator b, Accumulator sum) {
    if constexpr (is_same<Accumulator, f32>) return __fmaf_rn(a, b, sum);
    else if constexpr (is_same<Accumulator, f64>) return __fma_rn(a, b, sum);
    else return a * b + sum;
}

// An operand as lines along k: the rows of a, or the columns of b. Either each line is contiguous (ALONG_K), or the
// lines lie side by side.
template <bool ALONG_K> struct Operand {
    static constexpr bool along_k = ALONG_K;
    const IN* data;
    i64 leading;
    i64 batch_stride;

    DEVICE i64 offset(i64 line, i64 depth) const { return ALONG_K ? line * leading + depth : depth * leading + line; }
    DEVICE const IN* at(i64 matrix, i64 line, i64 depth) const { return data + matrix * batch_stride + offset(line, depth); }
};

DEVICE Accumulator read(const IN* element) { return Accumulator(widen(*element)); }

// The part of the product that one block, or one thread, computes.
struct Part {
    i64 slice, matrix, row, column;
    i64 start;  // along k
    int depth;
};

// PortableMatmul.java fills it in.
struct Product {
    Operand<A_ALONG_K> a;
    Operand<B_ALONG_K> b;
    OUT* c;
    Accumulator* partials;  // [slice][matrix][row][column]
    i64 batch, m, n, k;
    i64 slices, slice_depth;
    u64 alpha_bits, beta_bits;

    // Squares of the given side are numbered with columns fastest, then rows, matrices and slices.
    DEVICE Part part(u64 index, int side) const {
        const u64 across = (n + side - 1) / side, down = (m + side - 1) / side;
        const u64 band = index / across, layer = band / down;
        const i64 slice = layer / u64(batch), start = slice * slice_depth;
        return {slice, i64(layer % u64(batch)), i64(band % down * side), i64(index % across * side), start,
                int(min(k - start, slice_depth))};
    }

    DEVICE void finish(i64 element, Accumulator sum) const {
        const Accumulator beta = from_bits<Accumulator>(beta_bits);
        sum *= from_bits<Accumulator>(alpha_bits);
        if (beta != 0) sum = multiply_add(beta, Accumulator(widen(c[element])), sum);
        c[element] = narrow<OUT>(Wide<OUT>(sum));
    }

    // Stores the sum at a place within a part, unless that lies past the matrix's edge.
    DEVICE void store_sum(const Part& part, int row, int column, Accumulator sum) const {
        if (part.row + row >= m || part.column + column >= n) return;
        const i64 element = (part.matrix * m + part.row + row) * n + part.column + column;
        if (slices == 1) finish(element, sum);
        else partials[part.slice * batch * m * n + element] = sum;
    }
};
