// The folds that add up squares: Norm, Variance and StandardDeviation. folds.cuh describes their functions.
//
// All work in float64 and in one pass. The square of any narrower float fits float64. Values of float64 itself are
// scaled by a power of two that the largest of them chooses, so that no square overflows and none that matters
// underflows.
#pragma once
#include "common/types.cuh"

// The scale of a set of float64 values, which is 2^(-600 * level). The level is 1 if the largest magnitude reaches
// 2^400, -1 if it is below 2^-200, and otherwise 0.
struct Scale {
    static constexpr f64 STEP = 0x1p-600;

    int level = -1;

    template <class Run> static DEVICE Scale of(Run run) {
        int top = 0;
        run([&](f64 value, i64) { top = max(top, __double2hiint(value) & 0x7FFFFFFF); });
        return {(top >= (1023 + 400) << 20) - (top < (1023 - 200) << 20)};
    }

    DEVICE f64 factor() const { return __hiloint2double((1023 - 600 * level) << 20, 0); }
    DEVICE f64 inverse() const { return __hiloint2double((1023 + 600 * level) << 20, 0); }
};

template <class T> struct Norm {
    using State = f64;

    static DEVICE State identity() { return 0; }
    static DEVICE State combine(State a, State b) { return a + b; }
    static DEVICE f64 finish(State state, f64) { return sqrt(state); }

    template <class Run> static DEVICE void add(State& state, Run run) {
        run([&](T value, i64) { state = fma(f64(widen(value)), f64(widen(value)), state); });
    }
};

template <> struct Norm<f64> {
    struct State {
        f64 squares;
        int level;
    };

    static DEVICE State identity() { return {0, Scale().level}; }
    static DEVICE f64 finish(State state, f64) { return sqrt(state.squares) * Scale{state.level}.inverse(); }

    static DEVICE State combine(State a, State b) {
        for (; a.level < b.level; a.level++) a.squares = a.squares * Scale::STEP * Scale::STEP;
        for (; b.level < a.level; b.level++) b.squares = b.squares * Scale::STEP * Scale::STEP;
        return {a.squares + b.squares, a.level};
    }

    template <class Run> static DEVICE void add(State& state, Run run) {
        const Scale scale = Scale::of(run);
        f64 squares = 0;
        run([&](f64 value, i64) { squares = fma(value * scale.factor(), value * scale.factor(), squares); });
        state = combine(state, {squares, scale.level});
    }
};

// The count of some values, and the sums of their distances from a pivot and of the squares of those. The pivot need
// only be near the mean, so the mean's rounding does not enter the variance, and that of equal values is exactly 0.
struct Moments {
    f64 count, pivot, sum, squares;

    DEVICE void add(f64 value) {
        sum += value - pivot;
        squares = fma(value - pivot, value - pivot, squares);
    }

    DEVICE Moments about(f64 other) const {
        const f64 shift = pivot - other, shifted = fma(count, shift, sum);
        return {count, other, shifted, fma(shift, sum + shifted, squares)};
    }

    // Both must have the same pivot.
    DEVICE Moments plus(Moments other) const {
        return {count + other.count, pivot, sum + other.sum, squares + other.squares};
    }

    // A pivot near the mean. The step to it has 9 bits, so that sums of short numbers stay exact.
    DEVICE f64 center() const {
        const f64 step = sum * __fdividef(1, fmaxf(count, 1));
        return pivot + __hiloint2double(__double2hiint(step) & 0xFFFFF000, 0);
    }

    DEVICE f64 variance(f64 divisor) const {
        const f64 spread = fma(-sum, sum / count, squares);
        return (spread < 0 ? 0 : spread) / divisor;
    }
};

// The pivot is one of the values. That cancels at most log2(count) bits, which float64 has to spare.
template <class T, bool ROOT> struct Spread {
    using State = Moments;

    static DEVICE State identity() { return {}; }

    static DEVICE State combine(State a, State b) {
        a.pivot = a.count == 0 ? b.pivot : a.pivot;
        return a.plus(b.about(a.pivot));
    }

    static DEVICE f64 finish(State state, f64 divisor) {
        return ROOT ? sqrt(state.variance(divisor)) : state.variance(divisor);
    }

    template <class Run> static DEVICE void add(State& state, Run run) {
        int count = 0;
        run([&](T value, i64) {
            if (count++ == 0 && state.count == 0) state.pivot = widen(value);
            state.add(widen(value));
        });
        state.count += count;
    }
};

// float64 has no bits to spare, so the pivot follows the mean.
template <bool ROOT> struct Spread<f64, ROOT> {
    struct State {
        Moments moments;
        int level;

        DEVICE void raise() {
            constexpr f64 STEP = Scale::STEP;
            moments = {moments.count, moments.pivot * STEP, moments.sum * STEP, moments.squares * STEP * STEP};
            level++;
        }
    };

    static DEVICE State identity() { return {{}, Scale().level}; }

    static DEVICE State combine(State a, State b) {
        while (a.level < b.level) a.raise();
        while (b.level < a.level) b.raise();
        const f64 first = a.moments.count >= b.moments.count ? a.moments.pivot : b.moments.pivot;
        const f64 pivot = a.moments.about(first).plus(b.moments.about(first)).center();
        return {a.moments.about(pivot).plus(b.moments.about(pivot)), a.level};
    }

    static DEVICE f64 finish(State state, f64 divisor) {
        const f64 variance = state.moments.variance(divisor), inverse = Scale{state.level}.inverse();
        return ROOT ? sqrt(variance) * inverse : variance * inverse * inverse;
    }

    template <class Run> static DEVICE void add(State& state, Run run) {
        const Scale scale = Scale::of(run);
        Moments rough = {};
        int count = 0;
        run([&](f64 value, i64) {
            if (count++ == 0) rough.pivot = value * scale.factor();
            rough.add(value * scale.factor());
        });
        rough.count = count;
        Moments moments = {rough.count, rough.center()};
        run([&](f64 value, i64) { moments.add(value * scale.factor()); });
        state = state.moments.count == 0 ? State{moments, scale.level} : combine(state, {moments, scale.level});
    }
};

template <class T> using Variance = Spread<T, false>;
template <class T> using StandardDeviation = Spread<T, true>;
