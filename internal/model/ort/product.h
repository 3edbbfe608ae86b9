// Matrix products in 8 bits, for either width of vector, and with or without VNNI.
//
// VPMADDUBSW multiplies pairs of bytes and leaves sums of two in 16 bits. The usual
// kernel widens each such result at once, which takes a second multiplication and so halves
// the speed. This one adds up 16 results first. That is exact, since both factors are scaled so
// that the 32 values which meet in one sum have a length of at most 180 here and 182 in the
// weights: by Cauchy and Schwarz their dot product is then within 16 bits. The inputs are
// stored with 128 added, as the instruction needs. A sum starts at minus what that adds to it,
// and whatever wraps around on the way wraps back.
//
// VNNI's VPDPBUSD adds the same products in 32 bits at once, so its sums are the same.

#include "packing.h"

// GELU is x times a function that rises from 0 to 1. That is a half plus an odd
// polynomial, fitted for each form of GELU so that the whole is within 0.0002.
static const float GELU_REACH = 4.25f, GELU_TERMS[2][9] = {
	{8.95150454e-11f, -8.10349101e-09f, 3.20383791e-07f, -7.37424710e-06f, 1.12179989e-04f, -1.22655142e-03f, 1.02295047e-02f, -6.70525997e-02f, 3.99322868e-01f},
	{8.13791814e-11f, -7.52303902e-09f, 3.04213740e-07f, -7.16047364e-06f, 1.10997133e-04f, -1.22708784e-03f, 1.02541326e-02f, -6.70629161e-02f, 3.99162113e-01f},
};

INLINE floats gelu(floats x, const float *terms) {
	floats near = V(min_ps)(V(max_ps)(x, V(set1_ps)(-GELU_REACH)), V(set1_ps)(GELU_REACH));
	floats square = V(mul_ps)(near, near), sum = V(set1_ps)(terms[0]);
	UNROLLED for (int i = 1; i < 9; i++) sum = V(fmadd_ps)(sum, square, V(set1_ps)(terms[i]));
	sum = V(fmadd_ps)(sum, near, V(set1_ps)(0.5f));
	return V(mul_ps)(x, V(min_ps)(V(max_ps)(sum, V(setzero_ps)()), V(set1_ps)(1)));
}

// A span is two vectors of outputs: the halves of a panel on AVX2, and two panels on AVX-512.
enum { SPAN = 2 * LANES, SPAN_PANELS = SPAN / PANEL };

// tile works out the sums of up to ROWS rows and one span, whose second vector of weights is that many
// bytes after its first. Meanwhile it fetches its share of the next span: that many of a group's 17 cache lines.
#ifdef VNNI

enum { ROWS = 2 * TILE, SHARE = 6 };

INLINE void tile(const int rows, const uint8_t *a, const int8_t *w, size_t apart, size_t n, const int8_t *next, ints sums[][2]) {
	const uint8_t *tiles[] = {a, a + n * TILE * GROUP};
	const int8_t *starts = w - PANEL * sizeof(int32_t);
	ints sum[ROWS][2];
	UNROLLED for (int r = 0; r < rows; r++) sum[r][0] = load_ints(starts), sum[r][1] = load_ints(starts + apart);
	for (size_t at = 0; at < n * TILE * GROUP; at += TILE * GROUP, w += GROUP_BYTES, next += GROUP_BYTES) {
		UNROLLED for (int k = 0; k < GROUP / 4; k++) {
			if (k < 2 * SHARE) __builtin_prefetch(next + k % 2 * apart + k / 2 * 64, 0, 2);
			ints left = load_ints(w + 4 * PANEL * (k + 1)), right = load_ints(w + apart + 4 * PANEL * (k + 1));
			UNROLLED for (int r = 0; r < rows; r++) {
				int32_t four;
				memcpy(&four, tiles[r / TILE] + at + r % TILE * GROUP + 4 * k, 4);
				ints x = V(set1_epi32)(four);
				sum[r][0] = add_fours(sum[r][0], x, left), sum[r][1] = add_fours(sum[r][1], x, right);
				IN_ORDER(sum[r][0], sum[r][1]);
			}
		}
	}
	UNROLLED for (int r = 0; r < rows; r++) sums[r][0] = sum[r][0], sums[r][1] = sum[r][1];
}

#else

enum { ROWS = TILE, SHARE = 3 };

INLINE void tile(const int rows, const uint8_t *a, const int8_t *w, size_t apart, size_t n, const int8_t *next, ints sums[][2]) {
	UNROLLED for (int r = 0; r < rows; r++) sums[r][0] = sums[r][1] = V(set1_epi32)(0);
	for (; n > 0; n--, a += TILE * GROUP, w += GROUP_BYTES, next += GROUP_BYTES) {
		ints part[TILE][2];
		UNROLLED for (int i = 0; i < SHARE * SPAN_PANELS; i++) __builtin_prefetch(next + i / SHARE * apart + i % SHARE * 64, 0, 2);
		UNROLLED for (int r = 0; r < rows; r++) part[r][0] = load_ints(w), part[r][1] = load_ints(w + apart);
		UNROLLED for (int k = 0; k < GROUP / 4; k++) {
			ints left = load_ints(w + 4 * PANEL * (k + 1)), right = load_ints(w + apart + 4 * PANEL * (k + 1));
			UNROLLED for (int r = 0; r < rows; r++) {
				int32_t four;
				memcpy(&four, a + r * GROUP + 4 * k, 4);
				ints x = V(set1_epi32)(four);
				part[r][0] = V(add_epi16)(part[r][0], V(maddubs_epi16)(x, left));
				part[r][1] = V(add_epi16)(part[r][1], V(maddubs_epi16)(x, right));
				IN_ORDER(part[r][0], part[r][1]);
			}
		}
		UNROLLED for (int r = 0; r < rows; r++) {
			UNROLLED for (int h = 0; h < 2; h++) sums[r][h] = V(add_epi32)(sums[r][h], V(madd_epi16)(part[r][h], V(set1_epi16)(1)));
		}
		if (LANES == 8) __asm__ volatile("" : : "r"(sums) : "memory"); // with only 16 registers, the wide sums stay out of them
	}
}

#endif

// finish turns the sums of a span into outputs.
INLINE void finish(const pipeline_product *p, const int activation, size_t first, size_t rows, size_t column, const int8_t *panel, size_t apart, ints sums[][2]) {
	const float *row_scales = scales(p) + first;
	size_t out = p->out, stride = p->addend_stride;
	for (size_t h = 0; h < 2 && column < out; h++, column += LANES) {
		size_t inside = least(LANES, out - column);
		floats step = V(loadu_ps)((const float *)(panel + h * apart));
		const float *addend = p->addend ? p->addend + first * stride + column : NULL;
		float *y = p->y + first * out + column;
		for (size_t r = 0; r < rows; r++, y += out) {
			floats v = addend ? load_some(addend + r * stride, inside) : V(setzero_ps)();
			v = V(fmadd_ps)(V(cvtepi32_ps)(sums[r][h]), V(mul_ps)(step, V(set1_ps)(row_scales[r])), v);
			if (activation == ACTIVATE_RELU) v = V(max_ps)(V(setzero_ps)(), v);
			if (activation >= ACTIVATE_GELU) v = gelu(v, GELU_TERMS[activation - ACTIVATE_GELU]);
			store_some(y, inside, v);
		}
	}
}

TARGET void NAMED(pipeline_multiply)(void *product, size_t part) {
	const pipeline_product *p = product;
	size_t share = ROWS * ceil_div(ceil_div(p->rows, ROWS), ceil_div(p->rows, PART_ROWS));
	size_t first = least(p->rows, part / column_parts(p) * share), end = least(p->rows, first + share), n = groups(p);
	size_t column = part % column_parts(p) * PANEL * PART_PANELS;
	for (size_t stop = least(p->out, column + PANEL * PART_PANELS); column < stop; column += SPAN) {
		const int8_t *panel = p->weights + column / PANEL * panel_bytes(p), *w = panel + HEAD_BYTES;
		size_t apart = SPAN_PANELS == 1 ? sizeof(ints) : column + PANEL < p->out ? panel_bytes(p) : 0; // a last, odd panel is read twice
		for (size_t row = first; row < end; row += ROWS) {
			ints sums[ROWS][2];
			const int8_t *next = w + SPAN_PANELS * panel_bytes(p) + least(16 / SHARE, (row - first) / ROWS) * SHARE * 64;
			size_t rows = least(ROWS, end - row);
			for (size_t r = row; r < row + rows; r++) { // what finish will need
				UNROLLED for (int i = 0; i < SPAN; i += PANEL) {
					__builtin_prefetch(p->y + r * p->out + column + i);
					if (p->addend_stride && p->addend) __builtin_prefetch(p->addend + r * p->out + column + i);
				}
			}
			switch (rows) {
			case 1: tile(1, levels(p, row), w, apart, n, next, sums); break;
			case 2: tile(2, levels(p, row), w, apart, n, next, sums); break;
			case 3: tile(3, levels(p, row), w, apart, n, next, sums); break;
#ifdef VNNI
			case 4: tile(4, levels(p, row), w, apart, n, next, sums); break;
			case 5: tile(5, levels(p, row), w, apart, n, next, sums); break;
			case 6: tile(6, levels(p, row), w, apart, n, next, sums); break;
			case 7: tile(7, levels(p, row), w, apart, n, next, sums); break;
#endif
			default: tile(ROWS, levels(p, row), w, apart, n, next, sums);
			}
			switch (p->activation) {
			case ACTIVATE_NONE: finish(p, ACTIVATE_NONE, row, rows, column, panel, apart, sums); break;
			case ACTIVATE_RELU: finish(p, ACTIVATE_RELU, row, rows, column, panel, apart, sums); break;
			case ACTIVATE_GELU: finish(p, ACTIVATE_GELU, row, rows, column, panel, apart, sums); break;
			default: finish(p, ACTIVATE_GELU_TANH, row, rows, column, panel, apart, sums);
			}
		}
	}
}
