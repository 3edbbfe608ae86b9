// The first step of a product: its inputs are rounded as product.h needs them.

#define LANES 8
#include "packing.h"

// Rounding can lengthen 32 values by less than 3.
static const float MAX_LENGTH = 180 - 3;

size_t pipeline_product_weights(const pipeline_product *p) { return ceil_div(p->out, PANEL) * panel_bytes(p); }
size_t pipeline_product_scratch(const pipeline_product *p) { return level_bytes(p) + (spare_floats(p) + p->rows) * sizeof(float); }
size_t pipeline_multiply_parts(const pipeline_product *p) { return ceil_div(p->rows, PART_ROWS) * column_parts(p); }

// spread multiplies the eight eighths of x by a Hadamard matrix. The weights have had its inverse, so
// the product is the same, but a value that is far larger than the rest no longer sets the scale alone.
static TARGET void spread(const float *x, size_t eighth, float *to) {
	for (size_t at = 0; at < eighth; at += 8) {
		__m256 v[8];
		UNROLLED for (int i = 0; i < 8; i++) v[i] = _mm256_loadu_ps(x + i * eighth + at);
		UNROLLED for (int stage = 0; stage < 3; stage++) {
			UNROLLED for (int i = 0; i < 8; i++) {
				if (i >> stage & 1) continue;
				__m256 a = v[i], b = v[i + (1 << stage)];
				v[i] = _mm256_add_ps(a, b), v[i + (1 << stage)] = _mm256_sub_ps(a, b);
			}
		}
		UNROLLED for (int i = 0; i < 8; i++) _mm256_storeu_ps(to + i * eighth + at, v[i]);
	}
}

// quantise_row rounds n groups. It returns their scale, which is not a number if any of x is not.
static TARGET float quantise_row(const float *x, size_t n, uint8_t *to) {
	__m256 peak = _mm256_setzero_ps(), longest = peak, total = peak;
	for (size_t g = 0; g < n; g++) {
		const float *from = x + g * GROUP;
		__m256 sum = _mm256_setzero_ps(), top = sum;
		UNROLLED for (int i = 0; i < GROUP; i += 8) {
			__m256 v = _mm256_loadu_ps(from + i);
			sum = _mm256_fmadd_ps(v, v, sum);
			top = _mm256_max_ps(top, magnitude(v));
		}
		// Of every four values, the first two meet in one sum and the last two in another.
		sum = _mm256_add_ps(sum, _mm256_permute2f128_ps(sum, sum, 1));
		sum = _mm256_add_ps(sum, _mm256_permute_ps(sum, 0xb1));
		peak = _mm256_max_ps(peak, top), longest = _mm256_max_ps(longest, sum), total = _mm256_add_ps(total, sum);
	}
	__m256 steps = _mm256_max_ps(_mm256_mul_ps(peak, _mm256_set1_ps(1.0f / 127)), _mm256_mul_ps(_mm256_sqrt_ps(longest), _mm256_set1_ps(1 / MAX_LENGTH)));
	float scale = greatest(_mm256_max_ps(steps, _mm256_set1_ps(0x1p-60f))); // smaller values have no squares
	__m256 factor = _mm256_set1_ps(1 / scale);
	for (size_t g = 0; g < n; g++) {
		const float *from = x + g * GROUP;
		UNROLLED for (int half = 0; half < GROUP; half += 32) {
			__m256i q[4];
			UNROLLED for (int i = 0; i < 4; i++) q[i] = _mm256_cvtps_epi32(_mm256_mul_ps(_mm256_loadu_ps(from + half + 8 * i), factor));
			__m256i bytes = _mm256_packs_epi16(_mm256_packs_epi32(q[0], q[1]), _mm256_packs_epi32(q[2], q[3]));
			bytes = _mm256_permutevar8x32_epi32(bytes, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
			_mm256_storeu_si256((__m256i *)(to + g * TILE * GROUP + half), _mm256_xor_si256(bytes, _mm256_set1_epi8(-128)));
		}
	}
	return _mm256_movemask_ps(_mm256_cmp_ps(total, _mm256_set1_ps(INFINITY), _CMP_LT_OQ)) == 0xff ? scale : NAN;
}

size_t pipeline_quantise_parts(const pipeline_product *p) { return ceil_div(p->rows, QUANTISED_ROWS); }

void pipeline_quantise(void *product, size_t part) {
	const pipeline_product *p = product;
	size_t padded = groups(p) * GROUP;
	float *spare = spares(p) + part * padded;
	for (size_t row = part * QUANTISED_ROWS; row < least(p->rows, (part + 1) * QUANTISED_ROWS); row++) {
		const float *x = p->x + row * p->in;
		if (p->in < padded) {
			memset(spare, 0, padded * sizeof(float));
			x = memcpy(spare, x, p->in * sizeof(float));
		}
		spread(x, padded / 8, spare);
		scales(p)[row] = quantise_row(spare, groups(p), levels(p, row));
	}
}
