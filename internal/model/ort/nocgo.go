//go:build !cgo

package ort

import (
	"context"
	"errors"

	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/ortlib"
)

var errNoCgo = errors.New("this binary was built without cgo, which neural models need; " +
	"install a C compiler and build again with CGO_ENABLED=1, or leave out --model")

// Available returns an error if this build cannot run neural models.
func Available() error { return errNoCgo }

// Load fails in a build without cgo.
func Load(string) error { return errNoCgo }

// Session cannot be made in a build without cgo.
type Session struct{}

// NewSessionOn fails in a build without cgo.
func NewSessionOn(Device, onnx.Model, string, int) (*Session, error) { return nil, errNoCgo }

// FindGPU fails in a build without cgo.
func FindGPU() (*ortlib.GPU, error) { return nil, errNoCgo }

// LoadLibrary fails in a build without cgo.
func LoadLibrary(string) bool { return false }

// Buffer cannot be had in a build without cgo.
type Buffer struct{}

// NewBuffer fails in a build without cgo.
func (*Session) NewBuffer(onnx.Type, int) (*Buffer, error) { return nil, errNoCgo }

// Free does nothing in a build without cgo.
func (*Buffer) Free() {}

// Run fails in a build without cgo.
func (*Session) Run(context.Context, []Tensor, []Tensor) error { return errNoCgo }

// Close does nothing in a build without cgo.
func (*Session) Close() error { return nil }

// Memory cannot be had in a build without cgo.
type Memory struct{}

// Allocate fails in a build without cgo.
func Allocate(int) (*Memory, error) { return nil, errNoCgo }

// Take returns nothing in a build without cgo.
func (*Memory) Take(int) []float32 { return nil }

// Free does nothing in a build without cgo.
func (*Memory) Free() {}
