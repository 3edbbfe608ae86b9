package ort

/*
#include "bridge.h"

enum { NO_DRIVER = -1, NO_DEVICE = 100 }; // the last is the driver's CUDA_ERROR_NO_DEVICE

// probe returns 0 if NVIDIA's driver sees a GPU.
static int probe(void) {
#ifdef _WIN32
	const char *driver = "nvcuda.dll";
#else
	const char *driver = "libcuda.so.1";
#endif
	int (*init)(unsigned) = (int (*)(unsigned))pipeline_symbol(driver, "cuInit");
	int (*count)(int *) = (int (*)(int *))pipeline_symbol(driver, "cuDeviceGetCount");
	int devices = 0, result;
	if (!init || !count) return NO_DRIVER;
	if ((result = init(0)) || (result = count(&devices))) return result;
	return devices ? 0 : NO_DEVICE;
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
	"unsafe"

	runtime "github.com/yalue/onnxruntime_go"
)

// CheckCUDA asks NVIDIA's driver for a GPU. It needs no ONNX Runtime, so it can come before a download.
func CheckCUDA() error {
	defer keepSignals()()
	switch result := C.probe(); result {
	case 0:
		return nil
	case C.NO_DRIVER:
		return errors.New("--device cuda: this machine has no NVIDIA driver, or a container was not given it; use --device cpu")
	case C.NO_DEVICE:
		return errors.New("--device cuda: NVIDIA's driver sees no GPU; check nvidia-smi and CUDA_VISIBLE_DEVICES, or use --device cpu")
	default:
		return fmt.Errorf("--device cuda: NVIDIA's driver failed with error %d; check nvidia-smi, or use --device cpu", result)
	}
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
