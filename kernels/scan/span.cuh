// What scan and scan_totals share. The tensor is [outer, n, inner], and each line along n is cut into spans.
// LANES neighbouring threads own one span, and take it in packs of WIDTH, UNROLL of them in flight for each thread.
#pragma once
#include "scan/running_sums.cuh"

// ScanKernel.java expects 1,024 resident threads on an SM, so that a grid of long spans runs in a single wave.
constexpr int BLOCKS_PER_SM = 1024 / THREADS;

struct Lines {
    u64 n, inner, spans, span_length, count;
};

struct Span {
    // Its place in [outer, spans, inner], and how many elements it has: none if it is past the last.
    u64 number, length;
    bool is_first;
    u64 start, stride;

    DEVICE explicit Span(const Lines& lines) {
        number = (u64(blockIdx.x) * THREADS + threadIdx.x) / LANES;
        const u64 span_row = number / lines.inner, skipped = span_row % lines.spans * lines.span_length;
        length = number < lines.count ? min(lines.span_length, lines.n - skipped) : 0;
        is_first = skipped == 0;
        start = (span_row / lines.spans * lines.n + skipped) * lines.inner + number % lines.inner;
        stride = WIDTH > 1 ? 1 : lines.inner;
    }

    // Which of the span's elements opens this thread's pack, `turn` steps after `done` elements.
    static DEVICE u64 position(u64 done, int turn) { return done + turn * STEP + threadIdx.x % LANES * WIDTH; }

    DEVICE void fetch(const T* input, u64 done, Pack<T, WIDTH> (&packs)[UNROLL]) const {
#pragma unroll
        for (int turn = 0; turn < UNROLL; turn++) {
            const u64 at = position(done, turn);
            packs[turn] = at < length ? Pack<T, WIDTH>::load(input + start + at * stride) : Pack<T, WIDTH>{};
        }
    }
};
