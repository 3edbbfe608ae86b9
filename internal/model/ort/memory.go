package ort

// #include <stdlib.h>
import "C"

import (
	"fmt"
	"unsafe"
)

// Memory is a block of zeroed floats outside Go's heap. On the heap, gigabytes
// of caches would let as much garbage pile up between collections.
type Memory struct {
	block unsafe.Pointer
	rest  []float32
}

// Allocate reserves n floats. The system backs only the pages that get used.
func Allocate(n int) (*Memory, error) {
	block := C.calloc(C.size_t(n), C.sizeof_float)
	if block == nil {
		return nil, fmt.Errorf("no memory for %d MiB of caches; use fewer workers or a smaller model", n>>18)
	}
	return &Memory{block: block, rest: unsafe.Slice((*float32)(block), n)}, nil
}

// Take hands out the next n floats.
func (m *Memory) Take(n int) []float32 {
	part := m.rest[:n:n]
	m.rest = m.rest[n:]
	return part
}

// Free releases the block, if there is one. What Take returned must not be used again.
func (m *Memory) Free() {
	if m != nil {
		C.free(m.block)
		*m = Memory{}
	}
}
