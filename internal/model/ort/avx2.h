// What the kernels share.

#include <immintrin.h>
#include <math.h>
#include <string.h>

#include "kernels.h"

#define AVX2 __attribute__((target("avx2,fma,f16c")))
#define INLINE static inline __attribute__((always_inline)) AVX2
#define UNROLLED _Pragma("GCC unroll 16")

static inline size_t ceil_div(size_t a, size_t b) { return (a + b - 1) / b; }
static inline size_t least(size_t a, size_t b) { return a < b ? a : b; }

INLINE __m256 magnitude(__m256 v) { return _mm256_andnot_ps(_mm256_set1_ps(-0.0f), v); }

INLINE float greatest(__m256 v) {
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
INLINE __m256 power_of_two(__m256 x) {
	x = _mm256_max_ps(_mm256_set1_ps(-60), x);
	__m256 whole = _mm256_round_ps(x, _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC), rest = _mm256_sub_ps(x, whole);
	__m256 y = _mm256_fmadd_ps(_mm256_set1_ps(9.6712688e-3f), rest, _mm256_set1_ps(5.5875514e-2f));
	y = _mm256_fmadd_ps(y, rest, _mm256_set1_ps(2.4022349e-1f));
	y = _mm256_fmadd_ps(y, rest, _mm256_set1_ps(6.9312420e-1f));
	y = _mm256_fmadd_ps(y, rest, _mm256_set1_ps(1));
	return _mm256_castsi256_ps(_mm256_add_epi32(_mm256_castps_si256(y), _mm256_slli_epi32(_mm256_cvtps_epi32(whole), 23)));
}

// exponentials replaces n scores, a multiple of 8, by e to the power of each less the greatest, and returns their sum.
INLINE float exponentials(float *scores, size_t n) {
	__m256 top = _mm256_set1_ps(-INFINITY), sum = _mm256_setzero_ps(), log2e = _mm256_set1_ps(1.44269504f);
	for (size_t i = 0; i < n; i += 8) top = _mm256_max_ps(top, _mm256_loadu_ps(scores + i));
	top = _mm256_set1_ps(greatest(top));
	for (size_t i = 0; i < n; i += 8) {
		__m256 v = power_of_two(_mm256_mul_ps(_mm256_sub_ps(_mm256_loadu_ps(scores + i), top), log2e));
		_mm256_storeu_ps(scores + i, v);
		sum = _mm256_add_ps(sum, v);
	}
	return total_of(sum);
}
