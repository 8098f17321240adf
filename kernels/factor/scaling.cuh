// Copies a matrix of the batch into float64 and scales it by powers of two, and scales the results back.
// The rules are those of the primitive Factor. A barrier, or the end of a launch, must come between any two steps.
#pragma once
#include "factor/team.cuh"

// A *side* is a right-hand side. The *reals* and *integers* are a matrix's scratch arrays.
enum Kind { CHOLESKY, SOLVE, EIGH, SVD, LSTSQ };

constexpr bool HAS_SIDES = KIND == SOLVE || KIND == LSTSQ;
constexpr bool SYMMETRIC = KIND == CHOLESKY || KIND == EIGH;
constexpr bool SCALED_AS_A_WHOLE = KIND != CHOLESKY && KIND != SOLVE;

// Factor.Status. A matrix reports the highest that applies.
enum Status { OK, FAILED, B_NOT_FINITE, A_NOT_FINITE };

struct Operand {
    const T* first;
    i64 batch_stride, row_stride, column_stride;

    DEVICE f64 operator()(i64 matrix, i64 i, i64 j) const {
        return cast<f64>(first[matrix * batch_stride + i * row_stride + j * column_stride]);
    }
};

// The primitive Factor. FactorKernels.java fills it in.
struct Factor {
    Operand a, b;
    i64 m, n, sides;
    T* results[3];
    i32* status;
};

// A level is a value's binary exponent plus BIAS, or 0 for a zero, so that atomicMax can gather levels in cleared memory.
constexpr int BIAS = 4096;

DEVICE int level_of(f64 x, int scaled_down_by = 0) { return x == 0 ? 0 : ilogb(x) - scaled_down_by + BIAS; }

DEVICE int exponent_of(int level) { return level == 0 ? 0 : level - BIAS; }

// A fixed right-hand side in [-1, 1) with no pattern, so that no matrix's null vector is orthogonal to it by design.
DEVICE f64 probe(Index i) {
    constexpr u64 GOLDEN = 0x9E3779B97F4A7C15;
    const u64 mixed = u64(i + 1) * GOLDEN;
    return f64(i64((mixed ^ mixed >> 32) * GOLDEN)) * 0x1p-63;
}

// One matrix of the batch while it is worked on.
struct Work {
    const Factor& factor;
    i64 number;
    Index m, n, sides;
    // The right-hand sides follow the matrix's columns, for SOLVE after one for the probe.
    Matrix a;
    // For CHOLESKY, the first n hold the scaled diagonal.
    f64* reals;
    // 1 + 2 n + 2 sides of them, which start as zeros.
    int* integers;

    DEVICE Work(const Factor& factor, i64 number, Matrix a, f64* reals, int* integers)
        : factor(factor), number(number), m(factor.m), n(factor.n), sides(HAS_SIDES ? factor.sides : 0), a(a), reals(reals),
          integers(integers) {}

    DEVICE int* status() const { return integers; }
    // CHOLESKY keeps the diagonal's levels here. A matrix that is scaled as a whole uses only the first.
    DEVICE int* column_levels() const { return integers + 1; }
    DEVICE int* row_levels() const { return column_levels() + n; }
    DEVICE int* side_highs() const { return row_levels() + n; }
    // 2 BIAS less the lowest level, so that it too is a maximum.
    DEVICE int* side_lows() const { return side_highs() + sides; }
    DEVICE Matrix b() const { return a.from(0, n + (KIND == SOLVE)); }

    DEVICE int column_exponent(Index j) const {
        const int exponent = exponent_of(column_levels()[SCALED_AS_A_WHOLE ? 0 : j]);
        return KIND == CHOLESKY ? exponent >> 1 : exponent;
    }

    DEVICE int row_exponent(Index i) const {
        return KIND == CHOLESKY ? column_exponent(i) : KIND == SOLVE ? exponent_of(row_levels()[i]) : 0;
    }

    // Centres a right-hand side's range on 1, as far as that leaves its largest element room to grow.
    // Reflections mix the elements, so for LSTSQ only the largest matters.
    DEVICE int side_exponent(Index k) const {
        const int high = exponent_of(side_highs()[k]);
        return KIND == LSTSQ ? high : max((high - exponent_of(side_lows()[k])) >> 1, high - 1000);
    }

    DEVICE void report(Status found) const { atomicMax(status(), int(found)); }

    // An iteration might never end on NaN or infinity, so they become zeros.
    DEVICE f64 finite(f64 x, Status otherwise) const {
        if (fabs(x) < infinity()) return x;
        report(otherwise);
        return 0;
    }

    DEVICE void load(const Team& team) const {
        f64 peak = 0;
        team.each_by_rows(m, n, [&](Index i, Index j) { return factor.a(number, i, j); }, [&](Index i, Index j, f64 x) {
            a(i, j) = x = finite(x, A_NOT_FINITE);
            if (KIND == CHOLESKY && i == j) column_levels()[i] = level_of(x);
            if (SCALED_AS_A_WHOLE && (!SYMMETRIC || i >= j)) peak = fmax(peak, fabs(x));
        });
        if (peak > 0) atomicMax(column_levels(), level_of(peak));
        if constexpr (HAS_SIDES) {
            team.each_by_rows(m, sides, [&](Index i, Index k) { return factor.b(number, i, k); },
                              [&](Index i, Index k, f64 x) { b()(i, k) = finite(x, B_NOT_FINITE); });
        }
        if constexpr (KIND == SOLVE) {
            for (Index i = team.rank; i < n; i += team.size) a(i, n) = probe(i);
        }
    }

    // Raises levels[line] to the highest level(line, at), for `at` from 0 to m.
    template <class Level> DEVICE void gather(const Team& team, Index lines, int* levels, Level level) const {
        const Share mine = team.share(lines, m);
        for (Index line = mine.i; line < lines; line += mine.i_step) {
            int highest = 0;
            for (Index at = mine.j; at < m; at += mine.j_step) highest = max(highest, level(line, at));
            if (highest > 0) atomicMax(levels + line, highest);
        }
    }

    // Only SOLVE takes these two steps.
    DEVICE void measure_columns(const Team& team) const {
        gather(team, n, column_levels(), [&](Index j, Index i) { return level_of(a(i, j)); });
    }

    DEVICE void measure_rows(const Team& team) const {
        gather(team, n, row_levels(), [&](Index i, Index j) { return level_of(a(i, j), column_exponent(j)); });
    }

    DEVICE void measure_sides(const Team& team) const {
        const auto level = [&](Index k, Index i) { return level_of(b()(i, k), row_exponent(i)); };
        gather(team, sides, side_highs(), level);
        gather(team, sides, side_lows(), [&](Index k, Index i) { return level(k, i) == 0 ? 0 : 2 * BIAS - level(k, i); });
    }

    // EIGH's upper triangle becomes the mirror image of the lower.
    DEVICE void scale(const Team& team) const {
        const auto counts = [](Index i, Index j) { return !SYMMETRIC || i >= j; };
        team.each(
            m, n, [&](Index i, Index j) { return counts(i, j) ? ldexp(a(i, j), -row_exponent(i) - column_exponent(j)) : 0; },
            [&](Index i, Index j, f64 x) {
                if (!counts(i, j)) return;
                a(i, j) = x;
                if (KIND == EIGH) a(j, i) = x;
                if (KIND == CHOLESKY && i == j) reals[i] = x;
            });
        if constexpr (HAS_SIDES) {
            team.each(m, sides, [&](Index i, Index k) { return ldexp(b()(i, k), -row_exponent(i) - side_exponent(k)); },
                      [&](Index i, Index k, f64 x) { b()(i, k) = x; });
        }
    }

    template <class Value> DEVICE void store(const Team& team, int result, Index rows, Index columns, Value value) const {
        T* const first = factor.results[result] + number * rows * columns;
        team.each_by_rows(rows, columns, value, [&](Index i, Index j, f64 x) { first[i * columns + j] = cast<T>(x); });
    }

    DEVICE void store_status(const Team& team) const {
        if (team.leads()) factor.status[number] = *status();
    }

    DEVICE void store_cholesky(const Team& team) const {
        store(team, 0, n, n, [&](Index i, Index j) { return i >= j ? ldexp(a(i, j), row_exponent(i)) : 0; });
        store_status(team);
    }

    DEVICE void store_solution(const Team& team) const {
        store(team, 0, n, sides, [&](Index j, Index k) { return ldexp(b()(j, k), side_exponent(k) - column_exponent(j)); });
        store_status(team);
    }

    DEVICE f64 relative_cut_off() const { return 0x1p-52 * f64(m); }

    // LSTSQ takes the singular values, in the reals, up to this as 0.
    DEVICE f64 cut_off(const Team& team) const {
        return relative_cut_off() * team.peak(n, [&](Index k) { return reals[k]; });
    }

    // The solution is v y.
    DEVICE void store_least_squares(const Team& team, Matrix v, Matrix y) const {
        store(team, 0, n, sides, [&](Index j, Index k) {
            f64 total = 0;
            for (Index i = 0; i < n; i++) total = fma(v(j, i), y(i, k), total);
            return ldexp(total, side_exponent(k) - column_exponent(j));
        });
        store_status(team);
    }

    // Lists the reals' places, eigenvalues ascending and singular values descending, in the row levels.
    DEVICE void sort(const Team& team) const {
        const auto key = [&](Index k) { return KIND == EIGH ? reals[k] : -fabs(reals[k]); };
        for (Index k = team.rank; k < n; k += team.size) {
            const f64 mine = key(k);
            int before = 0;
            for (Index other = 0; other < n; other++) before += other < k ? key(other) <= mine : key(other) < mine;
            row_levels()[before] = k;
        }
    }

    DEVICE Index sorted(Index k) const { return row_levels()[k]; }

    // The eigenvalues are the reals, which have been sorted.
    DEVICE void store_eigh(const Team& team, Matrix vectors) const {
        store(team, 0, 1, n, [&](Index, Index k) { return ldexp(reals[sorted(k)], column_exponent(0)); });
        store(team, 1, n, n, [&](Index i, Index k) { return vectors(i, sorted(k)); });
        store_status(team);
    }

    // The same for singular values, whose signs move to v.
    DEVICE void store_svd(const Team& team, Matrix u, Matrix v) const {
        store(team, 0, m, n, [&](Index i, Index k) { return u(i, sorted(k)); });
        store(team, 1, 1, n, [&](Index, Index k) { return ldexp(fabs(reals[sorted(k)]), column_exponent(0)); });
        store(team, 2, n, n, [&](Index k, Index j) { return reals[sorted(k)] < 0 ? 0 - v(j, sorted(k)) : v(j, sorted(k)); });
        store_status(team);
    }
};
