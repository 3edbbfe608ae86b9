// The arithmetic of pipeline's own operators, for x86-64 with AVX2 or AVX-512. It knows nothing of ONNX Runtime.

#include <stddef.h>
#include <stdint.h>

// A product is y = activation(x times the transpose of the weights, plus the addend).
// It is done in steps, and the parts of one step may run side by side.
typedef struct {
	size_t rows, in, out;
	const float *x;
	const int8_t *weights; // in the form compiled.Packed
	const float *addend;   // NULL, or out values every addend_stride
	size_t addend_stride;
	int activation;
	float *y;
	void *scratch; // pipeline_product_scratch bytes, aligned to 64
} pipeline_product;

enum { ACTIVATE_NONE, ACTIVATE_RELU, ACTIVATE_GELU, ACTIVATE_GELU_TANH };

size_t pipeline_product_weights(const pipeline_product *p); // in bytes
size_t pipeline_product_scratch(const pipeline_product *p);

size_t pipeline_quantise_parts(const pipeline_product *p);
void pipeline_quantise(void *product, size_t part);

size_t pipeline_multiply_parts(const pipeline_product *p);
void pipeline_multiply_avx2(void *product, size_t part);
void pipeline_multiply_avx512(void *product, size_t part);
void pipeline_multiply_vnni(void *product, size_t part);

// A reading is attention among the tokens of each of some documents. It has a part for each head of each.
typedef struct {
	size_t documents, tokens, heads, size; // the last is a head's, and a multiple of 16
	const float *q, *k, *v;                // [documents, tokens, heads, size], as is y
	const float *bias;                     // NULL, or [heads, 2 * tokens - 1], by a key's place less its query's
	float scale;
	float *y;
	int failed; // for want of memory
} pipeline_reading;

void pipeline_read_avx2(void *reading, size_t part);
void pipeline_read_avx512(void *reading, size_t part); // for a size that is a multiple of 32
void pipeline_read_vnni(void *reading, size_t part);   // likewise

// A step is attention from one token of each row to that row of a cache in float16. It has a part for each row.
typedef struct {
	size_t rows, heads, size, capacity; // size is a multiple of 16
	const float *q;                     // [rows, heads, size], as is y
	const float *k, *v;                 // NULL, or the same: these are first stored at the rows' ends
	uint16_t *keys, *values;            // [rows, heads, capacity, size]
	const int32_t *ends;                // the index of each row's last entry
	const float *bias;                  // NULL, or [rows, heads, bias_length]
	size_t bias_length;
	float scale;
	float *y;
} pipeline_step;

enum { MAX_CAPACITY = 4096 };

void pipeline_attend(void *step, size_t part);

// pipeline_halve rounds n values, a multiple of 8, to float16. Any past its range become its greatest.
void pipeline_halve(const float *from, size_t n, uint16_t *to);
