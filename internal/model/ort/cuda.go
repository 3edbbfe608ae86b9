package ort

/*
#include <stdlib.h>
#include "bridge.h"

enum { NO_DRIVER = -1, NO_DEVICE = 100 }; // the last is the driver's CUDA_ERROR_NO_DEVICE
enum { MAJOR = 75, MINOR = 76 };           // CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_*

// probe returns 0 if NVIDIA's driver sees a GPU, and describes the first.
static int probe(const char *driver, int *major, int *minor, int *cuda) {
	int (*init)(unsigned) = (int (*)(unsigned))pipeline_symbol(driver, "cuInit");
	int (*version)(int *) = (int (*)(int *))pipeline_symbol(driver, "cuDriverGetVersion");
	int (*count)(int *) = (int (*)(int *))pipeline_symbol(driver, "cuDeviceGetCount");
	int (*get)(int *, int) = (int (*)(int *, int))pipeline_symbol(driver, "cuDeviceGet");
	int (*attribute)(int *, int, int) = (int (*)(int *, int, int))pipeline_symbol(driver, "cuDeviceGetAttribute");
	int devices = 0, first, result;
	if (!init || !version || !count || !get || !attribute) return NO_DRIVER;
	if ((result = init(0)) || (result = version(cuda)) || (result = count(&devices))) return result;
	if (!devices) return NO_DEVICE;
	if ((result = get(&first, 0)) || (result = attribute(major, MAJOR, first))) return result;
	return attribute(minor, MINOR, first);
}

#ifdef _WIN32
typedef struct { int unused; } handlers;
static void save(handlers *h) {}
static void restore(handlers *h) {}
#else
#include <signal.h>
typedef struct { struct sigaction interrupt, terminate; } handlers;
static void save(handlers *h) { sigaction(SIGINT, NULL, &h->interrupt); sigaction(SIGTERM, NULL, &h->terminate); }
static void restore(handlers *h) { sigaction(SIGINT, &h->interrupt, NULL); sigaction(SIGTERM, &h->terminate, NULL); }
#endif
*/
import "C"

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	goruntime "runtime"
	"unsafe"

	runtime "github.com/yalue/onnxruntime_go"

	"paperpipe/internal/model/ortlib"
)

// FindGPU asks NVIDIA's driver for a GPU. It needs no ONNX Runtime, so it can come before a download.
func FindGPU() (*ortlib.GPU, error) {
	if goruntime.GOOS == "windows" {
		return askDriver("nvcuda.dll")
	}
	return askDriver("libcuda.so.1")
}

func askDriver(library string) (*ortlib.GPU, error) {
	defer keepSignals()()
	name := C.CString(library)
	defer C.free(unsafe.Pointer(name))
	var major, minor, cuda C.int
	switch result := C.probe(name, &major, &minor, &cuda); result {
	case 0:
		return &ortlib.GPU{Major: int(major), Minor: int(minor), CUDA: int(cuda)}, nil
	case C.NO_DRIVER:
		return nil, errors.New("--device cuda: this machine has no NVIDIA driver, or a container was not given it; use --device cpu")
	case C.NO_DEVICE:
		return nil, errors.New("--device cuda: NVIDIA's driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu")
	default:
		return nil, fmt.Errorf("--device cuda: NVIDIA's driver failed with error %d; check nvidia-smi, or use --device cpu", result)
	}
}

// LoadLibrary loads a shared library for the life of the process, and reports whether it could.
func LoadLibrary(library string) bool {
	defer keepSignals()()
	name := C.CString(library)
	defer C.free(unsafe.Pointer(name))
	return C.pipeline_open(name) != nil
}

// keepSignals returns a function that puts back the handlers of SIGINT and SIGTERM.
// CUDA's libraries have been seen to set their own, with which Ctrl-C crashes a Go program.
func keepSignals() (restore func()) {
	var room [unsafe.Sizeof(C.handlers{})/8 + 1]uint64 // not typed, since the collector must not take its fields for pointers
	saved := (*C.handlers)(unsafe.Pointer(&room))
	C.save(saved)
	return func() { C.restore(saved) }
}

// useCUDA makes a session compute on the GPU. Unless it is in half precision
// anyway, float32 products keep all their bits, so that fp32 means one thing everywhere.
func useCUDA(options *runtime.SessionOptions, half bool) error {
	// cuDNN plans its attention anew for each shape and thread, and keeps every plan. Our shapes seldom repeat.
	const cudnnAttention = "ORT_ENABLE_CUDNN_FLASH_ATTENTION"
	if err := os.Setenv(cudnnAttention, cmp.Or(os.Getenv(cudnnAttention), "0")); err != nil {
		return err
	}
	cuda, err := runtime.NewCUDAProviderOptions()
	if err == nil {
		defer release(cuda)
		settings := map[string]string{"use_tf32": "0"}
		if half {
			settings["use_tf32"] = "1"
		}
		if err = cuda.Update(settings); err == nil {
			err = options.AppendExecutionProviderCUDA(cuda)
		}
	}
	if err != nil {
		return fmt.Errorf("--device cuda: it needs the CUDA build of ONNX Runtime, and CUDA 13 and cuDNN 9 on the library path (docs/models.md): %w", err)
	}
	return nil
}
