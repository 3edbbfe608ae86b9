// Package ort runs graphs with ONNX Runtime. It is the only package that
// needs cgo; without cgo it still builds, and Load says what is missing.
package ort

import (
	"errors"
	"fmt"
	"regexp"

	"paperpipe/internal/model/onnx"
)

// ErrNotNumbers is for callers that find NaN in a graph's output.
var ErrNotNumbers = errors.New("the model's scores are not numbers: its weights are damaged, its training diverged, or it overflows --precision fp16")

// ErrOutOfMemory marks a failure that less work at a time may avoid.
var ErrOutOfMemory = errors.New("out of memory")

// noMemory matches what the runtime's arena, C++, CUDA, cuBLAS and cuDNN say. They share no code for it.
var noMemory = regexp.MustCompile(`Failed to allocate memory|is smaller than requested bytes|bad_alloc|out of memory|_ALLOC(ATION)?_FAILED`)

func classify(err error) error {
	if err != nil && noMemory.MatchString(err.Error()) {
		return fmt.Errorf("%w: %w", ErrOutOfMemory, err)
	}
	return err
}

// Device is where a session computes, named as --device names it.
type Device string

// The devices. CUDA is the first GPU that CUDA_VISIBLE_DEVICES leaves.
const (
	CPU  Device = "cpu"
	CUDA Device = "cuda"
)

// NewSession is NewSessionOn the CPU.
func NewSession(model onnx.Model, folder string, helpers int) (*Session, error) {
	return NewSessionOn(CPU, model, folder, helpers)
}

// Tensor is a view of the caller's memory, which the runtime reads and writes in place.
// If that is the host's and the session's device is another, the runtime copies it.
type Tensor struct {
	data  any
	shape []int64
}

// View returns the start of data as a tensor of the given shape.
func View[T float32 | int32 | int64](data []T, shape ...int) Tensor { return view(data, shape) }

// View returns the start of the buffer as a tensor of the given shape.
func (b *Buffer) View(shape ...int) Tensor { return view(b, shape) }

func view(data any, shape []int) Tensor {
	t := Tensor{data: data, shape: make([]int64, len(shape))}
	for i, n := range shape {
		t.shape[i] = int64(n)
	}
	return t
}
