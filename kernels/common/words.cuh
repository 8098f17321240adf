// Treats a value of any type as the 32-bit words that registers and shuffles hold.
#pragma once
#include "common/types.cuh"

template <class T, class Change> DEVICE T map_words(T value, Change change) {
    u32 words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (u32& word : words) word = change(word);
    return from_bits<T>(words);
}

// The same value, which the compiler takes for a new one. It then works out again whatever it derived from the value
// before, such as its float64 form, where it would otherwise keep that in registers.
template <class T> DEVICE T opaque(T value) {
    return map_words(value, [](u32 word) {
        asm volatile("" : "+r"(word));
        return word;
    });
}
