// What the kernels share. A file first defines LANES, the floats in a vector: 8 for AVX2, or 16 for AVX-512, with which
// it may define VNNI. Whatever depends on the order of operations is done in one order, so all three give the same results.

#pragma once

#include <immintrin.h>
#include <math.h>
#include <string.h>

#include "kernels.h"

#define INLINE static inline __attribute__((always_inline)) TARGET
#define UNROLLED _Pragma("GCC unroll 16")

// Without this the compiler reorders a kernel's sums, and runs out of registers.
#define IN_ORDER(a, b) __asm__ volatile("" : "+v"(a), "+v"(b))

#if LANES == 8

#define TARGET __attribute__((target("avx2,fma,f16c")))
#define NAMED(name) name##_avx2
#define V(operation) _mm256_##operation
typedef __m256 floats;
typedef __m256i ints;

INLINE ints load_ints(const void *from) { return _mm256_loadu_si256(from); }
INLINE void store_ints(void *to, ints v) { _mm256_storeu_si256(to, v); }

INLINE ints first_lanes(size_t n) { return _mm256_cmpgt_epi32(_mm256_set1_epi32((int)n), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7)); }
INLINE floats load_some(const float *from, size_t n) { return _mm256_maskload_ps(from, first_lanes(n)); }
INLINE void store_some(float *to, size_t n, floats v) {
	if (n == LANES) _mm256_storeu_ps(to, v);
	else _mm256_maskstore_ps(to, first_lanes(n), v);
}

// narrowed is a and then b in 16 bits; zipped has a value of each in turn.
INLINE ints narrowed(ints a, ints b) { return _mm256_permute4x64_epi64(_mm256_packs_epi32(a, b), 0xd8); }
INLINE ints zipped(ints a, ints b) { return _mm256_blend_epi16(a, _mm256_slli_epi32(b, 16), 0xaa); }

INLINE floats nearest(floats x) { return _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }

// doubled is x times 2 to the power of a whole number, for results that are normal.
INLINE floats doubled(floats x, floats times) { return (floats)_mm256_add_epi32((ints)x, _mm256_slli_epi32(_mm256_cvtps_epi32(times), 23)); }

INLINE __m256 eight_greatest(floats v) { return v; }
INLINE __m256 add_eights(__m256 sum, floats v) { return _mm256_add_ps(sum, v); }

#else

#define TARGET __attribute__((target("avx2,fma,f16c,avx512f,avx512bw,avx512dq,avx512vl")))
#define V(operation) _mm512_##operation
typedef __m512 floats;
typedef __m512i ints;

INLINE ints load_ints(const void *from) { return _mm512_loadu_si512(from); }
INLINE void store_ints(void *to, ints v) { _mm512_storeu_si512(to, v); }

INLINE floats load_some(const float *from, size_t n) { return _mm512_maskz_loadu_ps((1u << n) - 1, from); }
INLINE void store_some(float *to, size_t n, floats v) { _mm512_mask_storeu_ps(to, (1u << n) - 1, v); }

INLINE ints narrowed(ints a, ints b) { return _mm512_permutexvar_epi64(_mm512_setr_epi64(0, 2, 4, 6, 1, 3, 5, 7), _mm512_packs_epi32(a, b)); }
INLINE ints zipped(ints a, ints b) { return _mm512_mask_blend_epi16(0xaaaaaaaa, a, _mm512_slli_epi32(b, 16)); }

INLINE floats nearest(floats x) { return _mm512_roundscale_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC); }
INLINE floats doubled(floats x, floats times) { return _mm512_scalef_ps(x, times); }

INLINE __m256 eight_greatest(floats v) { return _mm256_max_ps(_mm512_castps512_ps256(v), _mm512_extractf32x8_ps(v, 1)); }
INLINE __m256 add_eights(__m256 sum, floats v) { return _mm256_add_ps(_mm256_add_ps(sum, _mm512_castps512_ps256(v)), _mm512_extractf32x8_ps(v, 1)); }

#ifdef VNNI
#define NAMED(name) name##_vnni
#else
#define NAMED(name) name##_avx512
#endif

#endif

// add_pairs adds to each sum the dot product of two pairs of 16 bits; add_fours, that of four unsigned bytes of a with four signed ones of b.
// VNNI's are in assembly, since GCC copies the sum before and after each of its intrinsics.
#ifdef VNNI
INLINE ints add_pairs(ints sum, ints a, ints b) {
	__asm__("vpdpwssd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
	return sum;
}
INLINE ints add_fours(ints sum, ints a, ints b) {
	__asm__("vpdpbusd %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
	return sum;
}
#else
INLINE ints add_pairs(ints sum, ints a, ints b) { return V(add_epi32)(sum, V(madd_epi16)(a, b)); }
#endif

static inline size_t ceil_div(size_t a, size_t b) { return (a + b - 1) / b; }
static inline size_t least(size_t a, size_t b) { return a < b ? a : b; }

INLINE floats magnitude(floats v) { return V(andnot_ps)(V(set1_ps)(-0.0f), v); }

INLINE float greatest(floats all) {
	__m256 v = eight_greatest(all);
	v = _mm256_max_ps(v, _mm256_permute2f128_ps(v, v, 1));
	v = _mm256_max_ps(v, _mm256_permute_ps(v, 0x4e));
	return _mm256_cvtss_f32(_mm256_max_ps(v, _mm256_permute_ps(v, 0xb1)));
}

INLINE float total_of(__m256 v) {
	v = _mm256_add_ps(v, _mm256_permute2f128_ps(v, v, 1));
	v = _mm256_add_ps(v, _mm256_permute_ps(v, 0x4e));
	return _mm256_cvtss_f32(_mm256_add_ps(v, _mm256_permute_ps(v, 0xb1)));
}

// power_of_two is within 0.00001 of 2 to the x, for x up to 0. It is nearly 0 for minus infinity.
INLINE floats power_of_two(floats x) {
	x = V(max_ps)(V(set1_ps)(-60), x);
	floats whole = nearest(x), rest = V(sub_ps)(x, whole);
	floats y = V(fmadd_ps)(V(set1_ps)(9.6712688e-3f), rest, V(set1_ps)(5.5875514e-2f));
	y = V(fmadd_ps)(y, rest, V(set1_ps)(2.4022349e-1f));
	y = V(fmadd_ps)(y, rest, V(set1_ps)(6.9312420e-1f));
	return doubled(V(fmadd_ps)(y, rest, V(set1_ps)(1)), whole);
}

// exponentials replaces n scores, a multiple of LANES, by e to the power of each less the greatest, and returns their sum.
INLINE float exponentials(float *scores, size_t n) {
	floats top = V(set1_ps)(-INFINITY), log2e = V(set1_ps)(1.44269504f);
	__m256 sum = _mm256_setzero_ps();
	for (size_t i = 0; i < n; i += LANES) top = V(max_ps)(top, V(loadu_ps)(scores + i));
	top = V(set1_ps)(greatest(top));
	for (size_t i = 0; i < n; i += LANES) {
		floats v = power_of_two(V(mul_ps)(V(sub_ps)(V(loadu_ps)(scores + i), top), log2e));
		V(storeu_ps)(scores + i, v);
		sum = add_eights(sum, v);
	}
	return total_of(sum);
}
