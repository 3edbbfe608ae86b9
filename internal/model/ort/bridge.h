// The few functions of ONNX Runtime's C API that onnxruntime_go does not wrap.
// The API is a table of functions that releases only ever append to, so each is
// called by its place. A test checks the places against the runtime's header.

#include <stddef.h>
#include <stdint.h>

enum {
	AT_CreateStatus = 0,
	AT_GetErrorMessage = 2,
	AT_CreateCustomOpDomain = 26,
	AT_CustomOpDomain_Add = 27,
	AT_AddCustomOpDomain = 28,
	AT_CreateTensorAsOrtValue = 48,
	AT_CreateTensorWithDataAsOrtValue = 49,
	AT_GetTensorMutableData = 51,
	AT_GetDimensionsCount = 61,
	AT_GetDimensions = 62,
	AT_GetTensorTypeAndShape = 65,
	AT_KernelInfoGetAttribute_float = 85,
	AT_KernelInfoGetAttribute_int64 = 86,
	AT_KernelContext_GetInputCount = 88,
	AT_KernelContext_GetInput = 90,
	AT_KernelContext_GetOutput = 91,
	AT_ReleaseStatus = 93,
	AT_ReleaseValue = 96,
	AT_ReleaseTensorTypeAndShapeInfo = 99,
	AT_GetTensorMemoryInfo = 194,
	AT_KernelContext_ParallelFor = 274,
};

extern void *const *pipeline_api;

// CALL calls a function of the table that takes arguments of these types and returns a status, which is NULL on success.
#define CALL(name, ...) ((void *(*)(__VA_ARGS__))pipeline_api[AT_##name])
#define RELEASE(kind, object) ((void (*)(void *))pipeline_api[AT_Release##kind])(object)

// pipeline_symbol returns a function of a shared library, or NULL.
void *pipeline_symbol(const char *library, const char *name);
// pipeline_open loads one, and returns its handle or NULL.
void *pipeline_open(const char *library);

// pipeline_bridge finds the table in a library that is loaded, and returns 0 if it cannot.
int pipeline_bridge(const char *library);

const char *pipeline_message(void *status);
void pipeline_release_status(void *status);

void *pipeline_allocate(void *allocator, int64_t elements, int type, void **value);
void *pipeline_view(void *whole, size_t bytes, const int64_t *shape, size_t rank, int type, void **value);
void pipeline_release_value(void *value);
