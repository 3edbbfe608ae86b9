// Package safetensors finds the tensors of a Hugging Face checkpoint. It reads
// headers only: the data stays on disk, for ONNX Runtime to map.
package safetensors

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
)

// MaxHeader bounds the JSON header of a weights file and the index of a
// sharded checkpoint. Those of the largest T5 are under 100 KB.
const MaxHeader = 16 << 20

// Tensor says where one tensor's bytes lie.
type Tensor struct {
	DType        string
	Shape        []int64
	File         string // with every symbolic link resolved
	Offset, Size int64  // in bytes, from the start of File
	// Strides is the step, in elements, along each axis of a view that PyTorch
	// saved. It is nil when the elements lie in order, as they do in safetensors.
	Strides []int64
}

// ErrPointer is for a file that starts with "version ".
var ErrPointer = errors.New("it is a Git LFS pointer, not the weights (`git lfs pull` fetches them)")

// widths holds the bytes per element of the types whose size is checked.
// Tensors of other types may be present, but no network can use them.
var widths = map[string]int64{"F32": 4, "F16": 2, "BF16": 2}

// readHeader lists the tensors in a file of the given size. Each one lies
// inside the file and shares no byte with another.
func readHeader(r io.Reader, size int64) (map[string]Tensor, error) {
	var prefix [8]byte
	if _, err := io.ReadFull(r, prefix[:]); err != nil {
		return nil, fmt.Errorf("no header: %w", err)
	}
	length := binary.LittleEndian.Uint64(prefix[:])
	switch {
	case string(prefix[:]) == "version ":
		return nil, ErrPointer
	case length > MaxHeader:
		return nil, fmt.Errorf("the header claims %d bytes, over the limit of %d MiB", length, MaxHeader>>20)
	case int64(length) > size-8:
		return nil, errors.New("the file is cut off inside its header")
	}
	header := make([]byte, length)
	if _, err := io.ReadFull(r, header); err != nil {
		return nil, fmt.Errorf("reading the header: %w", err)
	}
	var entries map[string]json.RawMessage
	if err := json.Unmarshal(header, &entries); err != nil {
		return nil, fmt.Errorf("the header is not a JSON object: %w", err)
	}
	delete(entries, "__metadata__")

	tensors := make(map[string]Tensor, len(entries))
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		t, err := parseEntry(entries[name], 8+int64(length), size)
		if err != nil {
			return nil, fmt.Errorf("tensor %.80q: %w", name, err)
		}
		tensors[name] = t
	}
	return tensors, checkDisjoint(tensors)
}

// parseEntry reads the entry of a tensor in a file whose data runs from start to size.
func parseEntry(raw []byte, start, size int64) (Tensor, error) {
	var e struct {
		DType   string  `json:"dtype"`
		Shape   []int64 `json:"shape"`
		Offsets []int64 `json:"data_offsets"`
	}
	if err := json.Unmarshal(raw, &e); err != nil {
		return Tensor{}, err
	}
	if len(e.Offsets) != 2 || e.Offsets[0] < 0 || e.Offsets[1] < e.Offsets[0] {
		return Tensor{}, errors.New("data_offsets is not a start and an end")
	}
	if e.Offsets[1] > size-start {
		return Tensor{}, errors.New("the file is cut off before the tensor ends")
	}
	t := Tensor{DType: e.DType, Shape: e.Shape, Offset: start + e.Offsets[0], Size: e.Offsets[1] - e.Offsets[0]}
	if width, ok := widths[t.DType]; ok && byteSize(t.Shape, width) != t.Size {
		return Tensor{}, fmt.Errorf("its shape does not fit its %d bytes", t.Size)
	}
	return t, nil
}

// byteSize returns the size of a tensor, or -1 for an impossible shape.
func byteSize(shape []int64, width int64) int64 {
	size := width
	for _, n := range shape {
		if n < 0 || n > 0 && size > math.MaxInt64/n {
			return -1
		}
		size *= n
	}
	return size
}

// checkDisjoint refuses overlapping tensors, by which a small file could ask
// for any amount of memory.
func checkDisjoint(tensors map[string]Tensor) error {
	end := int64(0)
	for _, t := range slices.SortedFunc(maps.Values(tensors), func(a, b Tensor) int {
		return cmp.Or(cmp.Compare(a.Offset, b.Offset), cmp.Compare(a.Size, b.Size))
	}) {
		if t.Offset < end {
			return fmt.Errorf("two tensors overlap at byte %d", t.Offset)
		}
		end = t.Offset + t.Size
	}
	return nil
}
