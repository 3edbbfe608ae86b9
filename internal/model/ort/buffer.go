package ort

// #cgo linux LDFLAGS: -ldl
// #include <stdlib.h>
// #include "bridge.h"
import "C"

import (
	"errors"
	"fmt"
	"unsafe"

	runtime "github.com/yalue/onnxruntime_go"

	"paperpipe/internal/model/onnx"
)

// bridge makes the functions of bridge.h ready.
func bridge(library string) error {
	path := C.CString(library)
	defer C.free(unsafe.Pointer(path))
	if C.pipeline_bridge(path) == 0 {
		return fmt.Errorf("%s lacks ONNX Runtime's C API", library)
	}
	return nil
}

func failure(status unsafe.Pointer) error {
	if status == nil {
		return nil
	}
	defer C.pipeline_release_status(status)
	return classify(errors.New(C.GoString(C.pipeline_message(status))))
}

// handle gives access to the runtime's object in one of onnxruntime_go's structs, of which it is the only field.
func handle[T runtime.Allocator | runtime.ValueInternalData | runtime.SessionOptions](wrapper *T) *unsafe.Pointer {
	return (*unsafe.Pointer)(unsafe.Pointer(wrapper))
}

// Buffer is memory on a session's device, which only graphs can read and write.
type Buffer struct {
	allocator *runtime.Allocator
	whole     unsafe.Pointer
	kind      onnx.Type
	bytes     int
}

// NewBuffer reserves n elements of float32 or float16, and leaves them as they are.
// Any session on the same device can use them. Free them before this one is closed.
func (s *Session) NewBuffer(kind onnx.Type, n int) (*Buffer, error) {
	place := "Cpu"
	if s.device == CUDA {
		place = "Cuda"
	}
	info, err := runtime.NewMemoryInfo(place, runtime.AllocatorTypeArena, 0, runtime.MemTypeDefault)
	if err != nil {
		return nil, err
	}
	defer release(info)
	b := &Buffer{kind: kind, bytes: 4 * n}
	if kind == onnx.Float16 {
		b.bytes = 2 * n
	}
	if b.allocator, err = s.session.CreateAllocator(info); err != nil {
		return nil, err
	}
	var whole unsafe.Pointer
	if err := failure(C.pipeline_allocate(*handle(b.allocator), C.int64_t(n), C.int(kind), &whole)); err != nil {
		release(b.allocator)
		return nil, err
	}
	b.whole = whole
	return b, nil
}

// Free releases the buffer. Its views must not be used again.
func (b *Buffer) Free() {
	C.pipeline_release_value(b.whole)
	release(b.allocator)
}

// bufferView is a tensor in a Buffer. It has the two methods of a Value that a run calls.
type bufferView struct {
	runtime.Value
	internals runtime.ValueInternalData
}

func (v *bufferView) GetInternals() *runtime.ValueInternalData { return &v.internals }

func (v *bufferView) Destroy() error {
	C.pipeline_release_value(*handle(&v.internals))
	return nil
}

func (b *Buffer) value(shape []int64) (runtime.Value, error) {
	var value unsafe.Pointer
	err := failure(C.pipeline_view(b.whole, C.size_t(b.bytes), (*C.int64_t)(&shape[0]), C.size_t(len(shape)), C.int(b.kind), &value))
	if err != nil {
		return nil, err
	}
	v := new(bufferView)
	*handle(&v.internals) = value
	return v, nil
}
