package network

import (
	"paperpipe/internal/model/compiled"
	"paperpipe/internal/model/onnx"
)

// With Target.Own, an int8 graph uses the custom operators that ort.CanRunOwn describes.
// If the decoder's head size is a multiple of 16, its caches hold two float16 values in
// each float32, so Seq2Seq.HeadSize is halved, and the graph has no last_ inputs.

// ownActivations numbers the functions that Linear can apply.
var ownActivations = map[string]int64{"relu": 1, "gelu": 2, "gelu_python": 2, "gelu_new": 3, "gelu_fast": 3, "gelu_pytorch_tanh": 3}

// ownAttention reports whether heads of that size get those operators.
func (t *Target) ownAttention(headSize int) bool { return t.Own && headSize%16 == 0 }

// cachedHead returns how many elements a head takes in the caches.
func (t *Target) cachedHead(size int) int {
	if t.ownAttention(size) {
		return size / 2
	}
	return paddedHead(size)
}

func (b *builder) ownLinear(x onnx.Value, weight string, in, out int, addend onnx.Value, activation int64) onnx.Value {
	t, ok := b.tensor(weight, out, in)
	if !ok {
		return ""
	}
	at := b.target.Plan.Add(weight, t, compiled.Packed)
	attrs := []onnx.Attr{onnx.IntAttr("outputs", int64(out)), onnx.IntAttr("activation", activation)}
	return b.OpWith(onnx.Own+"Linear", attrs, x, b.External(onnx.Int8, []int64{at.Size}, compiled.File, at.Offset, at.Size), addend)
}

// attendOwn stores any k and v at the end of each row of the first two parts of cache, and attends to the row.
func (s *step) attendOwn(cache []onnx.Value, q, k, v, ends, bias onnx.Value, scale float32) onnx.Value {
	out := s.b.Node(onnx.Own+"CachedAttention", []onnx.Attr{onnx.FloatAttr("scale", scale)}, 3, q, cache[0], cache[1], ends, k, v, bias)
	cache[0], cache[1] = out[1], out[2]
	return out[0]
}
