// Quantizes a query to the corpus's type for the tensor cores: value = unit * (code - zero point), nearly.
// What the codes lose is measured, and widens the query's threshold. Scores never come from them.
#pragma once
#include "search/wide_score.cuh"

DEVICE f32 round_to_tf32(f32 value) { return __uint_as_float((__float_as_uint(value) + 0x1000) & ~0x1FFFu); }

struct Coding {
    f32 unit = 1;
    i32 zero_point = 0;

    // For a query whose values lie from `low` <= 0 to `high` >= 0. Whole numbers that span no more than the type does
    // lose nothing.
    static DEVICE Coding of(f64 low, f64 high, bool whole) {
        if (low == high) return {};
        if (is_float<Element>) return {ldexpf(1, scaling_exponent(fmax(-low, high)))};
        if (is_signed<Element>) return {whole && low >= -128 && high <= 127 ? 1 : f32(fmax(-low, high) / 127)};
        const f32 unit = whole && high - low <= 255 ? 1 : f32((high - low) / 255);
        return {unit, i32(rint(-low / unit))};
    }

    DEVICE Element code(f64 value) const {
        const f64 units = value / unit;
        if (is_same<Element, f32>) return cast<Element>(round_to_tf32(units));
        if (is_float<Element>) return cast<Element>(units);
        constexpr f64 LEAST = is_signed<Element> ? -128 : 0;
        return cast<Element>(fmin(fmax(rint(units) + zero_point, LEAST), LEAST + 255));
    }

    DEVICE f64 value(Element code) const { return unit * (cast<f64>(code) - zero_point); }
};
