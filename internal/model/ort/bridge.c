#include "bridge.h"

#ifdef _WIN32
#include <windows.h>

void *pipeline_open(const char *library) { return LoadLibraryA(library); }

void *pipeline_symbol(const char *library, const char *name) {
	HMODULE handle = pipeline_open(library);
	return handle ? (void *)GetProcAddress(handle, name) : NULL;
}
#else
#include <dlfcn.h>

void *pipeline_open(const char *library) { return dlopen(library, RTLD_LAZY); }

void *pipeline_symbol(const char *library, const char *name) {
	void *handle = pipeline_open(library);
	return handle ? dlsym(handle, name) : NULL;
}
#endif

enum { API_VERSION = 31 };

void *const *pipeline_api;

int pipeline_bridge(const char *library) {
	typedef void *const *(*table_of)(uint32_t version);
	table_of *(*base)(void) = (table_of * (*)(void)) pipeline_symbol(library, "OrtGetApiBase");
	pipeline_api = base ? base()[0](API_VERSION) : NULL;
	return pipeline_api != NULL;
}

const char *pipeline_message(void *status) { return CALL(GetErrorMessage, void *)(status); }

void pipeline_release_status(void *status) { RELEASE(Status, status); }

void pipeline_release_value(void *value) { RELEASE(Value, value); }

void *pipeline_allocate(void *allocator, int64_t elements, int type, void **value) {
	return CALL(CreateTensorAsOrtValue, void *, const int64_t *, size_t, int, void **)(allocator, &elements, 1, type, value);
}

void *pipeline_view(void *whole, size_t bytes, const int64_t *shape, size_t rank, int type, void **value) {
	void *data, *where, *status;
	if ((status = CALL(GetTensorMutableData, void *, void **)(whole, &data)) ||
	    (status = CALL(GetTensorMemoryInfo, void *, void **)(whole, &where))) {
		return status;
	}
	return CALL(CreateTensorWithDataAsOrtValue, void *, void *, size_t, const int64_t *, size_t, int, void **)(
		where, data, bytes, shape, rank, type, value);
}
