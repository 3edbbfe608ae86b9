// An encoder's attention, for either width of vector. Both of its products are in 16 bits, which is half as fast again
// as float32, and four queries go from scores to outputs at a time, so the scores stay in the first cache.

#include <stdlib.h>

#include "vectors.h"

enum {
	COLUMNS = 2 * LANES, // that are worked out together. A head's size is a multiple of it
	QUERIES = 4,         // likewise
	ONE = 32767,         // the sum of a row's probabilities, and the greatest of the values
};

// dots multiplies rows of pairs by a panel, which is [pairs, COLUMNS] of them.
INLINE void dots(const int32_t *rows, size_t stride, const int32_t *panel, size_t pairs, ints sums[QUERIES][2]) {
	UNROLLED for (int r = 0; r < QUERIES; r++) sums[r][0] = sums[r][1] = V(set1_epi32)(0);
	for (const int32_t *end = rows + pairs; rows < end; rows += 8, panel += 8 * COLUMNS) {
		UNROLLED for (int k = 0; k < 8; k++) {
			ints left = load_ints(panel + k * COLUMNS), right = load_ints(panel + k * COLUMNS + LANES);
			UNROLLED for (int r = 0; r < QUERIES; r++) {
				ints x = V(set1_epi32)(rows[r * stride + k]);
				sums[r][0] = add_pairs(sums[r][0], x, left);
				sums[r][1] = add_pairs(sums[r][1], x, right);
				IN_ORDER(sums[r][0], sums[r][1]);
			}
		}
	}
}

// step_of returns the scale at which one head's values reach that level.
INLINE float step_of(const pipeline_reading *p, const float *x, float level) {
	floats top = V(set1_ps)(0x1p-40f);
	for (size_t t = 0; t < p->tokens; t++, x += p->heads * p->size) {
		for (size_t i = 0; i < p->size; i += LANES) top = V(max_ps)(top, magnitude(V(loadu_ps)(x + i)));
	}
	return greatest(top) / level;
}

INLINE ints rounded(const float *x, float factor) { return V(cvtps_epi32)(V(mul_ps)(V(loadu_ps)(x), V(set1_ps)(factor))); }

// paired rounds COLUMNS values to half as many pairs.
INLINE void paired(const float *x, float factor, int32_t *to) { store_ints(to, narrowed(rounded(x, factor), rounded(x + LANES, factor))); }

TARGET void NAMED(pipeline_read)(void *reading, size_t part) {
	pipeline_reading *p = reading;
	size_t n = p->tokens, size = p->size, width = p->heads * size, padded = ceil_div(n, COLUMNS) * COLUMNS, pairs = size / 2;
	size_t head = part % p->heads, start = part / p->heads * n * width + head * size;
	const float *q = p->q + start, *k = p->k + start, *v = p->v + start;

	// All of it starts as zeros, which is what the padding stays. No vector but the bias's straddles two cache lines.
	char *block = calloc(3 * padded * pairs + QUERIES * padded / 2 + QUERIES * padded + n + padded + QUERIES + 16, 4);
	if (!block) {
		p->failed = 1;
		return;
	}
	int32_t *queries = (int32_t *)(block + (-(uintptr_t)block & 63));
	int32_t *keys = queries + padded * pairs, *values = keys + padded * pairs, *shares = values + padded * pairs;
	float *scores = (float *)(shares + QUERIES * padded / 2), *bias = scores + QUERIES * padded + QUERIES;
	if (p->bias) memcpy(bias, p->bias + head * (2 * n - 1), (2 * n - 1) * sizeof(float));

	// A dot product must fit in 32 bits.
	float level = _mm_cvtss_f32(_mm_sqrt_ss(_mm_set_ss(2.1e9f / size)));
	float q_step = step_of(p, q, level), k_step = step_of(p, k, level), v_step = step_of(p, v, ONE);
	for (size_t t = 0; t < n; t++) {
		for (size_t i = 0; i < size; i += COLUMNS) {
			int32_t key[LANES];
			paired(q + t * width + i, 1 / q_step, queries + t * pairs + i / 2);
			paired(k + t * width + i, 1 / k_step, key);
			UNROLLED for (int j = 0; j < LANES; j++) keys[(t / COLUMNS * pairs + i / 2 + j) * COLUMNS + t % COLUMNS] = key[j];
			if (t % 2) continue;
			UNROLLED for (int h = 0; h < COLUMNS; h += LANES) {
				const float *from = v + t * width + i + h;
				ints odd = t + 1 < n ? rounded(from + width, 1 / v_step) : V(set1_epi32)(0);
				store_ints(values + i * padded / 2 + t / 2 * COLUMNS + h, zipped(rounded(from, 1 / v_step), odd));
			}
		}
	}

	floats score_step = V(set1_ps)(p->scale * q_step * k_step), y_step = V(set1_ps)(v_step / ONE);
	for (size_t first = 0; first < n; first += QUERIES) {
		ints sums[QUERIES][2];
		for (size_t key = 0; key < padded; key += COLUMNS) {
			dots(queries + first * pairs, pairs, keys + key * pairs, pairs, sums);
			UNROLLED for (int r = 0; r < QUERIES; r++) {
				UNROLLED for (int h = 0; h < 2; h++) {
					floats add = V(loadu_ps)(bias + (n - 1 - first) + key + LANES * h - r);
					V(storeu_ps)(scores + r * padded + key + LANES * h, V(fmadd_ps)(V(cvtepi32_ps)(sums[r][h]), score_step, add));
				}
			}
		}
		for (size_t r = 0; r < QUERIES; r++) {
			for (size_t key = n; key < padded; key += LANES) store_some(scores + r * padded + key, least(LANES, padded - key), V(set1_ps)(-INFINITY));
		}
		for (size_t r = 0; r < QUERIES; r++) {
			float *row = scores + r * padded, factor = ONE / exponentials(row, padded);
			for (size_t key = 0; key < padded; key += COLUMNS) paired(row + key, factor, shares + (r * padded + key) / 2);
		}
		for (size_t i = 0; i < size; i += COLUMNS) {
			dots(shares, padded / 2, values + i * padded / 2, ceil_div(n, 16) * 8, sums);
			UNROLLED for (int r = 0; r < QUERIES; r++) {
				UNROLLED for (int h = 0; h < 2; h++) {
					if (first + r < n) V(storeu_ps)(p->y + start + (first + r) * width + i + LANES * h, V(mul_ps)(V(cvtepi32_ps)(sums[r][h]), y_step));
				}
			}
		}
	}
	free(block);
}
