package network

import (
	"fmt"

	"paperpipe/internal/model/onnx"
)

// Resident graphs suit a GPU: their encoders read a padded batch, and no key or
// value passes through the host. They use only what the CUDA provider has long
// had, in float32 and float16, and they run on the CPU too.
//
// A resident Reader takes, after its ids,
//
//	lengths  int32 [documents]  how many of each row's ids are not padding
//
// The encoder of a resident Seq2Seq takes those two inputs, and then
//
//	places   int64 [documents * tokens, Heads, 3]  the row, head and position of each entry
//
// and each part of the cross cache. It returns the parts, and must be given the
// memory of the inputs for them. The decoder has places for its tokens in place of
// longest_source, and longest is the capacity of the self cache. It has no last,
// and does not return cross. A masked decoder has places after longest.
//
// Attention reads a row's whole capacity and masks what is past its end, so a
// cache must hold only finite numbers.

// residentOpset is the version of the operators in resident graphs. A node of a
// version for which the CUDA provider has no kernel would run on the host.
const residentOpset = 17

// manyDocuments declares the inputs of an encoder that reads a batch.
func manyDocuments(b *builder) documents {
	grid := b.Input("ids", onnx.Int64, -1, -1)
	in := documents{ids: b.reshape(grid, -1), length: b.OpWith("Shape", []onnx.Attr{onnx.IntAttr("start", 1)}, grid)}
	in.positions = b.reshape(b.Op("Expand", b.count(in.length), b.Op("Shape", grid)), -1)
	if b.target.Resident {
		in.lengths = b.Input("lengths", onnx.Int32, -1)
	}
	return in
}

// sources declares the inputs of a Seq2Seq's encoder.
func sources(b *builder) documents {
	if b.target.Resident {
		return manyDocuments(b)
	}
	return oneDocument(b)
}

func (s *step) placesInput() onnx.Value {
	return s.b.Input("places", onnx.Int64, -1, int64(s.shape.Heads), 3)
}

// storeParts ends a resident encoder.
func (s *step) storeParts(parts []onnx.Value) {
	places := s.placesInput()
	for i, part := range parts {
		s.b.OutputOf(s.b.float, s.store(s.cacheInput(fmt.Sprint("cross_", i)), places, part))
	}
}

// store puts each row of x into a part of a cache. The operator copies nothing else if its output has its input's memory.
func (s *step) store(part, places, x onnx.Value) onnx.Value {
	x = s.b.reshape(s.b.padHeads(x, s.shape), -1, int64(s.shape.Heads), int64(paddedHead(s.shape.HeadSize)))
	return s.b.Op("ScatterND", part, places, x)
}

// attendResident attends to each row of a cache up to its end.
func (s *step) attendResident(cache []onnx.Value, q, ends, bias onnx.Value, scale float32) onnx.Value {
	b := s.b
	lengths := b.once(ends, func() onnx.Value { return b.Op("Add", ends, b.cast(b.Int(1), onnx.Int32)) })
	attrs := []onnx.Attr{onnx.IntAttr("num_heads", int64(s.shape.Heads)), onnx.FloatAttr("scale", scale)}
	return s.rows(b.OpWith(onnx.Contrib+"MultiHeadAttention", attrs, s.oneToken(q), cache[0], cache[1], "", lengths, bias))
}

// Zeros returns a graph that takes a shape, int64 [1], and returns that many zeros.
func Zeros(kind onnx.Type) onnx.Model {
	b := builder{Graph: onnx.Graph{Opset: residentOpset}}
	b.OutputOf(kind, b.Op("Expand", b.cast(b.Float(0), kind), b.Input("shape", onnx.Int64, 1)))
	return b.Model("zeros")
}
