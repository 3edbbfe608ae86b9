// Matrix products in 8 bits on AVX2.
//
// VPMADDUBSW multiplies 32 pairs of bytes and leaves sums of two in 16 bits. The usual
// kernel widens each such result at once, which takes a second multiplication and so halves
// the speed. This one adds up 16 results first. That is exact, since both factors are scaled so
// that the 32 values which meet in one sum have a length of at most 180 here and 182 in the
// weights: by Cauchy and Schwarz their dot product is then within 16 bits. The inputs are
// stored with 128 added, as the instruction needs. A sum starts at minus what that adds to it,
// and whatever wraps around on the way wraps back.

#include "avx2.h"

enum {
	PANEL = 16,                        // outputs that are worked out together
	TILE = 4,                          // rows likewise
	GROUP = 64,                        // inputs between two widenings
	GROUP_BYTES = (4 + GROUP) * PANEL, // where the sums start, and the weights
	PART_ROWS = 32 * TILE,             // these stay in the second cache while the weights pass by
	PART_PANELS = 8,
	QUANTISED_ROWS = 8 * TILE, // in a part
};

// Rounding can lengthen 32 values by less than 3.
static const float MAX_LENGTH = 180 - 3;

static size_t groups(const pipeline_product *p) { return ceil_div(p->in, GROUP); }
static size_t panel_bytes(const pipeline_product *p) { return PANEL * sizeof(float) + groups(p) * GROUP_BYTES; }

// The scratch holds the rows as [tile, group, row of the tile, GROUP] bytes, a spare row for each part that rounds them, and their scales.
static uint8_t *levels(const pipeline_product *p, size_t row) {
	return (uint8_t *)p->scratch + (row / TILE * groups(p) * TILE + row % TILE) * GROUP;
}
static size_t level_bytes(const pipeline_product *p) { return ceil_div(p->rows, TILE) * TILE * groups(p) * GROUP; }
static size_t spare_floats(const pipeline_product *p) { return pipeline_quantise_parts(p) * groups(p) * GROUP; }
static float *spares(const pipeline_product *p) { return (float *)((uint8_t *)p->scratch + level_bytes(p)); }
static float *scales(const pipeline_product *p) { return spares(p) + spare_floats(p); }

size_t pipeline_product_weights(const pipeline_product *p) { return ceil_div(p->out, PANEL) * panel_bytes(p); }
size_t pipeline_product_scratch(const pipeline_product *p) { return level_bytes(p) + (spare_floats(p) + p->rows) * sizeof(float); }

// spread multiplies the eight eighths of x by a Hadamard matrix. The weights have had its inverse, so
// the product is the same, but a value that is far larger than the rest no longer sets the scale alone.
static AVX2 void spread(const float *x, size_t eighth, float *to) {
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
static AVX2 float quantise_row(const float *x, size_t n, uint8_t *to) {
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

// GELU is x times a function that rises from 0 to 1. That is a half plus an odd
// polynomial, fitted for each form of GELU so that the whole is within 0.0002.
static const float GELU_REACH = 4.25f, GELU_TERMS[2][9] = {
	{8.95150454e-11f, -8.10349101e-09f, 3.20383791e-07f, -7.37424710e-06f, 1.12179989e-04f, -1.22655142e-03f, 1.02295047e-02f, -6.70525997e-02f, 3.99322868e-01f},
	{8.13791814e-11f, -7.52303902e-09f, 3.04213740e-07f, -7.16047364e-06f, 1.10997133e-04f, -1.22708784e-03f, 1.02541326e-02f, -6.70629161e-02f, 3.99162113e-01f},
};

INLINE __m256 gelu(__m256 x, const float *terms) {
	__m256 near = _mm256_min_ps(_mm256_max_ps(x, _mm256_set1_ps(-GELU_REACH)), _mm256_set1_ps(GELU_REACH));
	__m256 square = _mm256_mul_ps(near, near), sum = _mm256_set1_ps(terms[0]);
	UNROLLED for (int i = 1; i < 9; i++) sum = _mm256_fmadd_ps(sum, square, _mm256_set1_ps(terms[i]));
	sum = _mm256_fmadd_ps(sum, near, _mm256_set1_ps(0.5f));
	return _mm256_mul_ps(x, _mm256_min_ps(_mm256_max_ps(sum, _mm256_setzero_ps()), _mm256_set1_ps(1)));
}

// tile works out the sums of some rows and one panel. Meanwhile it fetches its share of the next panel.
INLINE void tile(const int rows, const uint8_t *a, const int8_t *w, size_t n, const int8_t *next, __m256i sums[][2]) {
	UNROLLED for (int r = 0; r < rows; r++) sums[r][0] = sums[r][1] = _mm256_setzero_si256();
	for (; n > 0; n--, a += TILE * GROUP, w += GROUP_BYTES, next += GROUP_BYTES) {
		__m256i part[TILE][2];
		UNROLLED for (int i = 0; i < 3; i++) __builtin_prefetch(next + 64 * i, 0, 2);
		UNROLLED for (int r = 0; r < rows; r++) {
			UNROLLED for (int h = 0; h < 2; h++) part[r][h] = _mm256_loadu_si256((const __m256i *)w + h);
		}
		UNROLLED for (int k = 0; k < GROUP / 4; k++) {
			__m256i left = _mm256_loadu_si256((const __m256i *)w + 2 + 2 * k), right = _mm256_loadu_si256((const __m256i *)w + 3 + 2 * k);
			UNROLLED for (int r = 0; r < rows; r++) {
				int32_t four;
				memcpy(&four, a + r * GROUP + 4 * k, 4);
				__m256i x = _mm256_set1_epi32(four);
				part[r][0] = _mm256_add_epi16(part[r][0], _mm256_maddubs_epi16(x, left));
				part[r][1] = _mm256_add_epi16(part[r][1], _mm256_maddubs_epi16(x, right));
				__asm__ volatile("" : "+x"(part[r][0]), "+x"(part[r][1])); // or the compiler reorders the sums, and runs out of registers
			}
		}
		UNROLLED for (int r = 0; r < rows; r++) {
			UNROLLED for (int h = 0; h < 2; h++) sums[r][h] = _mm256_add_epi32(sums[r][h], _mm256_madd_epi16(part[r][h], _mm256_set1_epi16(1)));
		}
		__asm__ volatile("" : : "r"(sums) : "memory"); // the wide sums stay out of the registers
	}
}

// finish turns the sums of a panel into outputs.
INLINE void finish(const pipeline_product *p, const int activation, size_t first, size_t rows, size_t column, const float *steps, __m256i sums[][2]) {
	const float *row_scales = scales(p) + first;
	size_t out = p->out, stride = p->addend_stride;
	for (size_t h = 0; h < 2 && column < out; h++, column += 8) {
		int whole = column + 8 <= out;
		__m256i inside = _mm256_cmpgt_epi32(_mm256_set1_epi32(whole ? 8 : (int)(out - column)), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
		__m256 step = _mm256_loadu_ps(steps + 8 * h);
		const float *addend = p->addend ? p->addend + first * stride + column : NULL;
		float *y = p->y + first * out + column;
		for (size_t r = 0; r < rows; r++, y += out) {
			__m256 v = addend ? _mm256_maskload_ps(addend + r * stride, inside) : _mm256_setzero_ps();
			v = _mm256_fmadd_ps(_mm256_cvtepi32_ps(sums[r][h]), _mm256_mul_ps(step, _mm256_set1_ps(row_scales[r])), v);
			if (activation == ACTIVATE_RELU) v = _mm256_max_ps(_mm256_setzero_ps(), v);
			if (activation >= ACTIVATE_GELU) v = gelu(v, GELU_TERMS[activation - ACTIVATE_GELU]);
			if (whole) _mm256_storeu_ps(y, v);
			else _mm256_maskstore_ps(y, inside, v);
		}
	}
}

static size_t column_parts(const pipeline_product *p) { return ceil_div(p->out, PANEL * PART_PANELS); }

size_t pipeline_multiply_parts(const pipeline_product *p) { return ceil_div(p->rows, PART_ROWS) * column_parts(p); }

AVX2 void pipeline_multiply(void *product, size_t part) {
	const pipeline_product *p = product;
	size_t share = TILE * ceil_div(ceil_div(p->rows, TILE), ceil_div(p->rows, PART_ROWS));
	size_t first = least(p->rows, part / column_parts(p) * share), end = least(p->rows, first + share), n = groups(p);
	size_t column = part % column_parts(p) * PANEL * PART_PANELS;
	for (size_t stop = least(p->out, column + PANEL * PART_PANELS); column < stop; column += PANEL) {
		const int8_t *panel = p->weights + column / PANEL * panel_bytes(p), *w = panel + PANEL * sizeof(float);
		for (size_t row = first; row < end; row += TILE) {
			__m256i sums[TILE][2];
			const int8_t *next = w + panel_bytes(p) + least(5, (row - first) / TILE) * 3 * 64;
			size_t rows = least(TILE, end - row);
			for (size_t r = row; r < row + rows; r++) { // what finish will need
				__builtin_prefetch(p->y + r * p->out + column);
				if (p->addend_stride && p->addend) __builtin_prefetch(p->addend + r * p->out + column);
			}
			switch (rows) {
			case 1: tile(1, levels(p, row), w, n, next, sums); break;
			case 2: tile(2, levels(p, row), w, n, next, sums); break;
			case 3: tile(3, levels(p, row), w, n, next, sums); break;
			default: tile(TILE, levels(p, row), w, n, next, sums);
			}
			const float *steps = (const float *)panel;
			switch (p->activation) {
			case ACTIVATE_NONE: finish(p, ACTIVATE_NONE, row, rows, column, steps, sums); break;
			case ACTIVATE_RELU: finish(p, ACTIVATE_RELU, row, rows, column, steps, sums); break;
			case ACTIVATE_GELU: finish(p, ACTIVATE_GELU, row, rows, column, steps, sums); break;
			default: finish(p, ACTIVATE_GELU_TANH, row, rows, column, steps, sums);
			}
		}
	}
}
