// An encoder's attention on AVX2. Both of its products are in 16 bits, which is half as fast again
// as float32, and four queries go from scores to outputs at a time, so the scores stay in the first cache.

#include <stdlib.h>

#include "avx2.h"

enum {
	PANEL = 16,  // columns that are worked out together
	TILE = 4,    // rows likewise
	ONE = 32767, // the sum of a row's probabilities, and the greatest of the values
};

// tile multiplies rows of pairs by a panel, which is [pairs, PANEL] of them.
INLINE void tile(const int32_t *rows, size_t stride, const int32_t *panel, size_t pairs, __m256i sums[TILE][2]) {
	UNROLLED for (int r = 0; r < TILE; r++) sums[r][0] = sums[r][1] = _mm256_setzero_si256();
	for (const int32_t *end = rows + pairs; rows < end; rows += 8, panel += 8 * PANEL) {
		UNROLLED for (int k = 0; k < 8; k++) {
			__m256i left = _mm256_loadu_si256((const __m256i *)panel + 2 * k), right = _mm256_loadu_si256((const __m256i *)panel + 2 * k + 1);
			UNROLLED for (int r = 0; r < TILE; r++) {
				__m256i x = _mm256_set1_epi32(rows[r * stride + k]);
				sums[r][0] = _mm256_add_epi32(sums[r][0], _mm256_madd_epi16(x, left));
				sums[r][1] = _mm256_add_epi32(sums[r][1], _mm256_madd_epi16(x, right));
				__asm__ volatile("" : "+x"(sums[r][0]), "+x"(sums[r][1])); // or the compiler reorders the sums, and runs out of registers
			}
		}
	}
}

// step_of returns the scale at which one head's values reach that level.
INLINE float step_of(const pipeline_reading *p, const float *x, float level) {
	__m256 top = _mm256_set1_ps(0x1p-40f);
	for (size_t t = 0; t < p->tokens; t++, x += p->heads * p->size) {
		for (size_t i = 0; i < p->size; i += 8) top = _mm256_max_ps(top, magnitude(_mm256_loadu_ps(x + i)));
	}
	return greatest(top) / level;
}

INLINE __m256i rounded(const float *x, float factor) { return _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(x), _mm256_set1_ps(factor))); }

// paired rounds 16 values to 8 pairs.
INLINE void paired(const float *x, float factor, int32_t *to) {
	_mm256_storeu_si256((__m256i *)to, _mm256_permute4x64_epi64(_mm256_packs_epi32(rounded(x, factor), rounded(x + 8, factor)), 0xd8));
}

AVX2 void pipeline_read(void *reading, size_t part) {
	pipeline_reading *p = reading;
	size_t n = p->tokens, size = p->size, width = p->heads * size, padded = ceil_div(n, PANEL) * PANEL, pairs = size / 2;
	size_t head = part % p->heads, start = part / p->heads * n * width + head * size;
	const float *q = p->q + start, *k = p->k + start, *v = p->v + start;

	// All of it starts as zeros, which is what the padding stays.
	int32_t *queries = calloc(3 * padded * pairs + TILE * padded / 2 + TILE * padded + n + padded + TILE, 4);
	if (!queries) {
		p->failed = 1;
		return;
	}
	int32_t *keys = queries + padded * pairs, *values = keys + padded * pairs, *shares = values + padded * pairs;
	float *scores = (float *)(shares + TILE * padded / 2), *bias = scores + TILE * padded + TILE;
	if (p->bias) memcpy(bias, p->bias + head * (2 * n - 1), (2 * n - 1) * sizeof(float));

	// A dot product must fit in 32 bits.
	float level = _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(2.1e9f / size)));
	float q_step = step_of(p, q, level), k_step = step_of(p, k, level), v_step = step_of(p, v, ONE);
	for (size_t t = 0; t < n; t++) {
		for (size_t i = 0; i < size; i += PANEL) {
			int32_t key[PANEL / 2];
			paired(q + t * width + i, 1 / q_step, queries + t * pairs + i / 2);
			paired(k + t * width + i, 1 / k_step, key);
			UNROLLED for (int j = 0; j < PANEL / 2; j++) keys[(t / PANEL * pairs + i / 2 + j) * PANEL + t % PANEL] = key[j];
			if (t % 2) continue;
			UNROLLED for (int h = 0; h < PANEL; h += 8) {
				const float *from = v + t * width + i + h;
				__m256i odd = t + 1 < n ? _mm256_slli_epi32(rounded(from + width, 1 / v_step), 16) : _mm256_setzero_si256();
				_mm256_storeu_si256((__m256i *)(values + i * padded / 2 + t / 2 * PANEL + h), _mm256_blend_epi16(rounded(from, 1 / v_step), odd, 0xaa));
			}
		}
	}

	__m256 score_step = _mm256_set1_ps(p->scale * q_step * k_step), y_step = _mm256_set1_ps(v_step / ONE);
	for (size_t first = 0; first < n; first += TILE) {
		__m256i sums[TILE][2];
		for (size_t key = 0; key < padded; key += PANEL) {
			tile(queries + first * pairs, pairs, keys + key * pairs, pairs, sums);
			UNROLLED for (int r = 0; r < TILE; r++) {
				UNROLLED for (int h = 0; h < 2; h++) {
					__m256 add = _mm256_loadu_ps(bias + (n - 1 - first) + key + 8 * h - r);
					_mm256_storeu_ps(scores + r * padded + key + 8 * h, _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums[r][h]), score_step, add));
				}
			}
		}
		for (size_t r = 0; r < TILE; r++) {
			for (size_t key = n; key < padded; key++) scores[r * padded + key] = -INFINITY;
		}
		for (size_t r = 0; r < TILE; r++) {
			float *row = scores + r * padded, factor = ONE / exponentials(row, padded);
			for (size_t key = 0; key < padded; key += PANEL) paired(row + key, factor, shares + (r * padded + key) / 2);
		}
		for (size_t i = 0; i < size; i += PANEL) {
			tile(shares, padded / 2, values + i * padded / 2, padded / 2, sums);
			UNROLLED for (int r = 0; r < TILE; r++) {
				UNROLLED for (int h = 0; h < 2; h++) {
					if (first + r < n) _mm256_storeu_ps(p->y + start + (first + r) * width + i + 8 * h, _mm256_mul_ps(_mm256_cvtepi32_ps(sums[r][h]), y_step));
				}
			}
		}
	}
	free(queries);
}
