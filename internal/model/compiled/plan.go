// Package compiled converts a checkpoint's weights to the forms that int8 and
// fp16 graphs read, and keeps the result in the user's cache.
//
// A graph is built first, against a Plan, which only hands out places in a
// file. Open then finds that file in the cache, or writes it.
package compiled

import (
	"fmt"
	"slices"

	"paperpipe/internal/model/safetensors"
)

// File is the name, within its folder, of the file that a Plan describes.
const File = "weights.bin"

// alignment suits any vector unit.
const alignment = 64

// Form is a way to store a tensor.
type Form int

// The forms. The last two hold a matrix [out, in] in 8 bits, with a float32 scale for each of its rows.
const (
	Float32 Form = iota
	Float16
	// Int8 is the scales and then the transpose, [in, out].
	Int8
	// Packed is the order in which the operator Linear reads them; see packed.go.
	Packed
)

// Place is some bytes of File.
type Place struct{ Offset, Size int64 }

// Plan lists the tensors that some graphs need. The zero Plan is empty.
type Plan struct {
	items  []item
	places map[string]Place
	size   int64
}

type item struct {
	name   string
	tensor safetensors.Tensor
	form   Form
	Place
}

// Add returns the place of a tensor in that form. Tied tensors share one.
func (p *Plan) Add(name string, t safetensors.Tensor, form Form) Place {
	key := fmt.Sprint(t, form)
	if place, ok := p.places[key]; ok {
		return place
	}
	if p.places == nil {
		p.places = map[string]Place{}
	}
	place := Place{p.size, form.size(t.Shape)}
	p.items, p.places[key] = append(p.items, item{name, t, form, place}), place
	p.size += (place.Size + alignment - 1) &^ (alignment - 1)
	return place
}

func (f Form) size(shape []int64) int64 {
	switch f {
	case Float32:
		return 4 * elements(shape)
	case Float16:
		return 2 * elements(shape)
	case Packed:
		return (shape[0] + panelRows - 1) / panelRows * panelBytes(shape[1])
	}
	return 4*shape[0] + elements(shape)
}

func elements(shape []int64) int64 {
	n := int64(1)
	for _, size := range shape {
		n *= size
	}
	return n
}

// sources returns the files that the tensors lie in, in order of first use.
func (p *Plan) sources() (files []string) {
	for _, it := range p.items {
		if !slices.Contains(files, it.tensor.File) {
			files = append(files, it.tensor.File)
		}
	}
	return files
}
