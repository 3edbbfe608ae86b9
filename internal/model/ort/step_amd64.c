// A decoder's attention on AVX2. It reads each entry of the caches once, so it goes at the speed of memory, and float16 doubles that.

#define LANES 8
#include "vectors.h"

enum { AHEAD = 1024 }; // how far ahead, in elements, the caches are fetched

INLINE __m256 widened(const uint16_t *x) { return _mm256_cvtph_ps(_mm_loadu_si128((const __m128i *)x)); }

TARGET void pipeline_halve(const float *from, size_t n, uint16_t *to) {
	for (size_t i = 0; i < n; i += 8) {
		__m256 v = _mm256_max_ps(_mm256_set1_ps(-65504), _mm256_min_ps(_mm256_set1_ps(65504), _mm256_loadu_ps(from + i)));
		_mm_storeu_si128((__m128i *)(to + i), _mm256_cvtps_ph(v, _MM_FROUND_TO_NEAREST_INT));
	}
}

// score sets the dot products of q with n keys, and up to 7 more to anything.
INLINE void score(const size_t size, const float *q, const uint16_t *keys, size_t n, float scale, float *scores) {
	for (size_t first = 0; first < n; first += 8) {
		__m256 dots[8];
		UNROLLED for (int t = 0; t < 8; t++) {
			const uint16_t *key = keys + least(first + t, n - 1) * size;
			dots[t] = _mm256_setzero_ps();
			UNROLLED for (size_t i = 0; i < size; i += 8) {
				if (i % 32 == 0) __builtin_prefetch(key + i + AHEAD);
				dots[t] = _mm256_fmadd_ps(_mm256_loadu_ps(q + i), widened(key + i), dots[t]);
			}
		}
		__m256 low = _mm256_hadd_ps(_mm256_hadd_ps(dots[0], dots[1]), _mm256_hadd_ps(dots[2], dots[3]));
		__m256 high = _mm256_hadd_ps(_mm256_hadd_ps(dots[4], dots[5]), _mm256_hadd_ps(dots[6], dots[7]));
		__m256 sums = _mm256_add_ps(_mm256_permute2f128_ps(low, high, 0x20), _mm256_permute2f128_ps(low, high, 0x31));
		_mm256_storeu_ps(scores + first, _mm256_mul_ps(sums, _mm256_set1_ps(scale)));
	}
}

// mix sets that many vectors of y to a weighted sum of n values.
INLINE void mix(const int vectors, const float *weights, const uint16_t *values, size_t n, size_t size, float factor, float *y) {
	__m256 sums[8];
	UNROLLED for (int i = 0; i < vectors; i++) sums[i] = _mm256_setzero_ps();
	for (size_t t = 0; t < n; t++, values += size) {
		UNROLLED for (int i = 0; i < vectors; i++) {
			if (i % 4 == 0) __builtin_prefetch(values + 8 * i + AHEAD);
			sums[i] = _mm256_fmadd_ps(_mm256_set1_ps(weights[t]), widened(values + 8 * i), sums[i]);
		}
	}
	UNROLLED for (int i = 0; i < vectors; i++) _mm256_storeu_ps(y + 8 * i, _mm256_mul_ps(sums[i], _mm256_set1_ps(factor)));
}

TARGET void pipeline_attend(void *step, size_t row) {
	const pipeline_step *p = step;
	size_t n = p->ends[row] + 1, padded = ceil_div(n, 8) * 8, size = p->size;
	float scores[MAX_CAPACITY];
	for (size_t head = row * p->heads; head < (row + 1) * p->heads; head++) {
		uint16_t *keys = p->keys + head * p->capacity * size, *values = p->values + head * p->capacity * size;
		if (p->k) {
			pipeline_halve(p->k + head * size, size, keys + (n - 1) * size);
			pipeline_halve(p->v + head * size, size, values + (n - 1) * size);
		}
		if (size == 64) score(64, p->q + head * size, keys, n, p->scale, scores); // the usual size, unrolled
		else score(size, p->q + head * size, keys, n, p->scale, scores);
		for (size_t i = 0; i < AHEAD; i += 32) __builtin_prefetch(values + i);
		for (size_t t = 0; p->bias && t < n; t++) scores[t] += p->bias[head * p->bias_length + t];
		for (size_t t = n; t < padded; t++) scores[t] = -INFINITY;
		float factor = 1 / exponentials(scores, padded), *y = p->y + head * size;
		size_t i = 0;
		for (; i + 64 <= size; i += 64) mix(8, scores, values + i, n, size, factor, y + i);
		for (; i < size; i += 16) mix(2, scores, values + i, n, size, factor, y + i);
	}
}
