// Package ort runs graphs with ONNX Runtime. It is the only package that
// needs cgo; without cgo it still builds, and Load says what is missing.
package ort

import "errors"

// ErrNotNumbers is for callers that find NaN in a graph's output.
var ErrNotNumbers = errors.New("the model's scores are not numbers: its weights are damaged, or its training diverged")

// Tensor is a view of the caller's memory, which the runtime reads and writes in place.
type Tensor struct {
	data  any
	shape []int64
}

// View returns the start of data as a tensor of the given shape.
func View[T float32 | int32 | int64](data []T, shape ...int) Tensor {
	t := Tensor{data: data, shape: make([]int64, len(shape))}
	for i, n := range shape {
		t.shape[i] = int64(n)
	}
	return t
}
