// Pipeline's own operators, as ONNX Runtime calls them. operators_amd64.go describes them.

#include <stdlib.h>

#include "bridge.h"
#include "kernels.h"

// Values of the runtime's enumerations.
enum { FLOAT = 1, INT8 = 3, INT32 = 6 };
enum { REQUIRED = 0, OPTIONAL = 1 };
enum { FAILED = 1 };

enum { MAX_INPUTS = 7, MAX_RANK = 4 };

#define TRY(call) do { void *status = (call); if (status) return status; } while (0)
#define CHECK(condition) do { if (!(condition)) return fail("an operator's inputs do not fit: " #condition); } while (0)

static void *fail(const char *message) { return CALL(CreateStatus, int, const char *)(FAILED, message); }
static void *no_memory(void) { return fail("Failed to allocate memory for an operator"); }

typedef struct {
	void *data; // NULL for an input that is left out
	size_t rank, elements;
	int64_t shape[MAX_RANK];
} tensor;

typedef struct kernel kernel;

// operator begins as the runtime's OrtCustomOp did in version 16.
typedef struct operator {
	uint32_t version;
	void *CreateKernel, *GetName, *GetExecutionProviderType, *GetInputType, *GetInputTypeCount, *GetOutputType, *GetOutputTypeCount;
	void *KernelCompute, *KernelDestroy, *GetInputCharacteristic, *GetOutputCharacteristic, *GetInputMemoryType;
	void *GetVariadicInputMinArity, *GetVariadicInputHomogeneity, *GetVariadicOutputMinArity, *GetVariadicOutputHomogeneity;
	void *CreateKernelV2, *KernelComputeV2;
	void *later[16];

	const char *name;
	void *(*compute)(const kernel *, void *context, const tensor *inputs);
	size_t inputs, required, outputs;
	int types[MAX_INPUTS];
} operator;

// kernel is a node. An attribute that it lacks is 0.
struct kernel {
	const operator *op;
	int64_t outputs, activation, heads;
	float scale;
};

static void *output(void *context, size_t index, const int64_t *shape, size_t rank, void *data) {
	void *value;
	TRY(CALL(KernelContext_GetOutput, void *, size_t, const int64_t *, size_t, void **)(context, index, shape, rank, &value));
	return CALL(GetTensorMutableData, void *, void **)(value, data);
}

static void *in_parts(void *context, void (*work)(void *, size_t), size_t parts, void *job) {
	return CALL(KernelContext_ParallelFor, void *, void (*)(void *, size_t), size_t, size_t, void *)(context, work, parts, 0, job);
}

// The kernels' forms, in the order of the Go type.
static const struct form {
	void (*multiply)(void *, size_t), (*read)(void *, size_t);
} forms[] = {
	{pipeline_multiply_avx2, pipeline_read_avx2},
	{pipeline_multiply_avx512, pipeline_read_avx512},
	{pipeline_multiply_vnni, pipeline_read_vnni},
}, *form = forms;

void pipeline_use_form(int index) { form = forms + index; }

static void *linear(const kernel *k, void *context, const tensor *in) {
	CHECK(in[0].rank == 2 && k->outputs > 0);
	pipeline_product p = {
		.rows = in[0].shape[0], .in = in[0].shape[1], .out = k->outputs,
		.x = in[0].data, .weights = in[1].data, .addend = in[2].data, .activation = k->activation,
	};
	p.addend_stride = in[2].elements == p.out ? 0 : p.out;
	CHECK(in[1].elements == pipeline_product_weights(&p));
	CHECK(!p.addend || in[2].elements == p.out || in[2].elements == p.rows * p.out);
	TRY(output(context, 0, (int64_t[]){p.rows, p.out}, 2, &p.y));
	char *block = malloc(pipeline_product_scratch(&p) + 64);
	if (!block) return no_memory();
	p.scratch = block + (-(uintptr_t)block & 63);
	void *status = in_parts(context, pipeline_quantise, pipeline_quantise_parts(&p), &p);
	if (!status) status = in_parts(context, form->multiply, pipeline_multiply_parts(&p), &p);
	free(block);
	return status;
}

static void *attention(const kernel *k, void *context, const tensor *in) {
	CHECK(in[0].rank == 3 && in[1].elements == in[0].elements && in[2].elements == in[0].elements);
	CHECK(k->heads > 0 && in[0].shape[2] % (16 * k->heads) == 0);
	pipeline_reading p = {
		.documents = in[0].shape[0], .tokens = in[0].shape[1], .heads = k->heads, .size = in[0].shape[2] / k->heads,
		.q = in[0].data, .k = in[1].data, .v = in[2].data, .bias = in[3].data, .scale = k->scale,
	};
	CHECK(!p.bias || in[3].elements == p.heads * (2 * p.tokens - 1));
	TRY(output(context, 0, in[0].shape, 3, &p.y));
	TRY(in_parts(context, p.size % 32 == 0 ? form->read : pipeline_read_avx2, p.documents * p.heads, &p));
	return p.failed ? no_memory() : NULL;
}

static void *cached_attention(const kernel *k, void *context, const tensor *in) {
	CHECK(in[1].rank == 4 && in[1].shape[3] % 8 == 0 && in[1].shape[2] <= MAX_CAPACITY && in[2].elements == in[1].elements);
	pipeline_step p = {
		.rows = in[1].shape[0], .heads = in[1].shape[1], .capacity = in[1].shape[2], .size = 2 * in[1].shape[3],
		.q = in[0].data, .ends = in[3].data, .k = in[4].data, .v = in[5].data, .bias = in[6].data, .scale = k->scale,
	};
	CHECK(in[0].elements == p.rows * p.heads * p.size && in[3].elements == p.rows);
	CHECK(in[4].elements == in[5].elements && (!p.k || in[4].elements == in[0].elements));
	p.bias_length = p.bias ? in[6].elements / (p.rows * p.heads) : p.capacity;
	for (size_t row = 0; row < p.rows; row++) CHECK((size_t)p.ends[row] < p.capacity && (size_t)p.ends[row] < p.bias_length);
	TRY(output(context, 0, in[0].shape, in[0].rank, &p.y));
	TRY(output(context, 1, in[1].shape, 4, &p.keys));
	TRY(output(context, 2, in[1].shape, 4, &p.values));
	CHECK(p.keys == in[1].data && p.values == in[2].data);
	return in_parts(context, pipeline_attend, p.rows, &p);
}

static void *halve(const kernel *k, void *context, const tensor *in) {
	uint16_t *to;
	CHECK(in[0].rank == 2 && in[0].shape[1] % 8 == 0);
	TRY(output(context, 0, (int64_t[]){in[0].shape[0], in[0].shape[1] / 2}, 2, &to));
	pipeline_halve(in[0].data, in[0].elements, to);
	return NULL;
}

static operator operators[] = {
	{.name = "Linear", linear, 3, 2, 1, {FLOAT, INT8, FLOAT}},
	{.name = "Attention", attention, 4, 3, 1, {FLOAT, FLOAT, FLOAT, FLOAT}},
	{.name = "CachedAttention", cached_attention, 7, 4, 3, {FLOAT, FLOAT, FLOAT, INT32, FLOAT, FLOAT, FLOAT}},
	{.name = "Halve", halve, 1, 1, 1, {FLOAT}},
};

static void *input(void *context, size_t index, tensor *t) {
	void *value, *info;
	TRY(CALL(KernelContext_GetInput, void *, size_t, void **)(context, index, &value));
	if (!value) return NULL;
	TRY(CALL(GetTensorTypeAndShape, void *, void **)(value, &info));
	void *status = CALL(GetDimensionsCount, void *, size_t *)(info, &t->rank);
	if (!status) status = CALL(GetDimensions, void *, int64_t *, size_t)(info, t->shape, MAX_RANK);
	RELEASE(TensorTypeAndShapeInfo, info);
	if (status) return status;
	CHECK(t->rank <= MAX_RANK);
	t->elements = 1;
	for (size_t i = 0; i < t->rank; i++) t->elements *= t->shape[i];
	CHECK(t->elements > 0);
	return CALL(GetTensorMutableData, void *, void **)(value, &t->data);
}

static void *compute(const kernel *k, void *context) {
	tensor inputs[MAX_INPUTS] = {0};
	size_t n;
	TRY(CALL(KernelContext_GetInputCount, void *, size_t *)(context, &n));
	for (size_t i = 0; i < n && i < MAX_INPUTS; i++) TRY(input(context, i, &inputs[i]));
	return k->op->compute(k, context, inputs);
}

static void *create(const operator *op, const void *api, void *info, kernel **made) {
	kernel *k = *made = calloc(1, sizeof(kernel));
	if (!k) return no_memory();
	k->op = op;
	RELEASE(Status, CALL(KernelInfoGetAttribute_int64, void *, const char *, int64_t *)(info, "outputs", &k->outputs));
	RELEASE(Status, CALL(KernelInfoGetAttribute_int64, void *, const char *, int64_t *)(info, "activation", &k->activation));
	RELEASE(Status, CALL(KernelInfoGetAttribute_int64, void *, const char *, int64_t *)(info, "num_heads", &k->heads));
	RELEASE(Status, CALL(KernelInfoGetAttribute_float, void *, const char *, float *)(info, "scale", &k->scale));
	return NULL;
}

static const char *name(const operator *op) { return op->name; }
static const char *on_the_cpu(const operator *op) { return NULL; }
static size_t input_count(const operator *op) { return op->inputs; }
static size_t output_count(const operator *op) { return op->outputs; }
static int input_type(const operator *op, size_t i) { return op->types[i]; }
static int output_type(const operator *op, size_t i) { return FLOAT; }
static int input_kind(const operator *op, size_t i) { return i < op->required ? REQUIRED : OPTIONAL; }
static int output_kind(const operator *op, size_t i) { return REQUIRED; }
static int default_memory(const operator *op, size_t i) { return 0; }

// The domain lasts as long as the process, since it must outlive every session.
static void *domain;

void *pipeline_define_operators(const char *domain_name) {
	TRY(CALL(CreateCustomOpDomain, const char *, void **)(domain_name, &domain));
	for (operator *op = operators; op < operators + sizeof operators / sizeof *op; op++) {
		op->version = 16;
		op->GetName = name, op->GetExecutionProviderType = on_the_cpu, op->GetInputMemoryType = default_memory;
		op->GetInputTypeCount = input_count, op->GetInputType = input_type, op->GetInputCharacteristic = input_kind;
		op->GetOutputTypeCount = output_count, op->GetOutputType = output_type, op->GetOutputCharacteristic = output_kind;
		op->CreateKernelV2 = create, op->KernelComputeV2 = compute, op->KernelDestroy = free;
		TRY(CALL(CustomOpDomain_Add, void *, void *)(domain, op));
	}
	return NULL;
}

void *pipeline_add_operators(void *session_options) { return CALL(AddCustomOpDomain, void *, void *)(session_options, domain); }
