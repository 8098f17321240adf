// The 13 element types, and the conversions between them. NVRTC finds no standard header, so the few traits that the
// kernels need are here too.
#pragma once

#define DEVICE __device__ __forceinline__

// THREADS, the size of a block, is a compiler option. Kernels that need many registers declare
// __launch_bounds__(THREADS, 1): without the 1, ptxas spills a few so as to fit one more block on an SM.

using i8 = signed char;
using u8 = unsigned char;
using i16 = short;
using u16 = unsigned short;
using i32 = int;
using u32 = unsigned int;
using i64 = long long;
using u64 = unsigned long long;
using f32 = float;
using f64 = double;
struct f16 { u16 bits; };
struct bf16 { u16 bits; };

template <class A, class B> constexpr bool is_same = false;
template <class A> constexpr bool is_same<A, A> = true;
template <class T> constexpr bool is_half = is_same<T, f16> || is_same<T, bf16>;
template <class T> constexpr bool is_float = is_half<T> || is_same<T, f32> || is_same<T, f64>;
template <class T> constexpr bool is_signed = is_same<T, i8> || is_same<T, i16> || is_same<T, i32> || is_same<T, i64>;

template <bool FIRST, class A, class B> struct Choice { using Type = A; };
template <class A, class B> struct Choice<false, A, B> { using Type = B; };
template <bool FIRST, class A, class B> using Choose = typename Choice<FIRST, A, B>::Type;

// The type that holds a T while it is worked on.
template <class T> using Wide = Choose<is_half<T>, f32, T>;

// The type in which sums and products of T are defined for all values: signed overflow is not, unsigned wraps.
template <class T> using Wrapping = Choose<is_float<T>, Wide<T>, Choose<sizeof(T) == 8, u64, u32>>;

// The low bytes of `from`, as a To.
template <class To, class From> DEVICE To from_bits(const From& from) {
    static_assert(sizeof(To) <= sizeof(From));
    To to;
    memcpy(&to, &from, sizeof(To));
    return to;
}

template <class T> DEVICE T widen(T x) { return x; }

DEVICE f32 widen(f16 x) {
    f32 wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
}

DEVICE f32 widen(bf16 x) { return __uint_as_float(u32(x.bits) << 16); }

// Rounds to nearest, ties to even.
template <class T> DEVICE T narrow(Wide<T> x) { return x; }

template <> DEVICE f16 narrow<f16>(f32 x) {
    f16 half;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(half.bits) : "f"(x));
    return half;
}

template <> DEVICE bf16 narrow<bf16>(f32 x) {
    bf16 half;
#if __CUDA_ARCH__ >= 800
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(half.bits) : "f"(x));
#else
    const u32 bits = __float_as_uint(x);
    half.bits = x != x ? 0x7FFF : (bits + 0x7FFF + (bits >> 16 & 1)) >> 16;
#endif
    return half;
}

// Of the two floats around an inexact value, the odd one: narrowing that is the same as rounding the value once.
template <class T> DEVICE f32 round_to_odd(T x) {
    if constexpr (is_same<T, f32> || sizeof(T) <= 2) {
        return f32(x);
    } else {
        const f32 toward_zero = is_float<T> ? __double2float_rz(x) : is_signed<T> ? __ll2float_rz(x) : __ull2float_rz(x);
        return __uint_as_float(__float_as_uint(toward_zero) | u32(T(toward_zero) != x));
    }
}

// Operator.CAST.
template <class To, class From> DEVICE To cast(From from) {
    if constexpr (is_same<To, From>) {
        return from;
    } else if constexpr (is_same<To, bool>) {
        return widen(from) != 0;
    } else if constexpr (is_half<To>) {
        return narrow<To>(round_to_odd(widen(from)));
    } else if constexpr (is_float<From> && !is_float<To>) {
        const Wide<From> x = widen(from);
        constexpr bool single = is_same<Wide<From>, f32>;
        if (is_same<To, u64> && x > 0) return To(single ? __float2ull_rz(x) : __double2ull_rz(x));
        return x != x ? To(0) : To(single ? __float2ll_rz(x) : __double2ll_rz(x));
    } else {
        return To(widen(from));
    }
}
