// The few functions of ONNX Runtime's C API that onnxruntime_go does not wrap.
// The API is a table of functions that releases only ever append to, so each is
// called by its place. A test checks the places against the runtime's header.

#include <stddef.h>
#include <stdint.h>

enum {
	AT_GetErrorMessage = 2,
	AT_CreateTensorAsOrtValue = 48,
	AT_CreateTensorWithDataAsOrtValue = 49,
	AT_GetTensorMutableData = 51,
	AT_ReleaseStatus = 93,
	AT_ReleaseValue = 96,
	AT_GetTensorMemoryInfo = 194,
};

extern void *const *pipeline_api;

// CALL calls a function of the table that takes arguments of these types and returns a status, which is NULL on success.
#define CALL(name, ...) ((void *(*)(__VA_ARGS__))pipeline_api[AT_##name])
#define RELEASE(kind, object) ((void (*)(void *))pipeline_api[AT_Release##kind])(object)

// pipeline_symbol returns a function of a shared library, or NULL.
void *pipeline_symbol(const char *library, const char *name);

// pipeline_bridge finds the table in a library that is loaded, and returns 0 if it cannot.
int pipeline_bridge(const char *library);

const char *pipeline_message(void *status);
void pipeline_release_status(void *status);

void *pipeline_allocate(void *allocator, int64_t elements, int type, void **value);
void *pipeline_view(void *whole, size_t bytes, const int64_t *shape, size_t rank, int type, void **value);
void pipeline_release_value(void *value);
