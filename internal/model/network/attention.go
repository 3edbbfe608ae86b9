package network

import (
	"fmt"
	"math"

	"paperpipe/internal/model/onnx"
)

// documents is an encoder's input: some documents of one length, end to end.
type documents struct {
	ids, positions onnx.Value // int64 [documents * tokens]
	length         onnx.Value // int64 [1]
	lengths        onnx.Value // int32 [documents], if they are padded to that length
}

// oneDocument declares the input of an encoder that reads a document at a time.
func oneDocument(b *builder) documents {
	ids := b.Input("ids", onnx.Int64, -1)
	length := b.Op("Shape", ids)
	return documents{ids: ids, positions: b.count(length), length: length}
}

// attend is full attention within each document. The bias, if any, has shape [1, heads, tokens, tokens],
// or what our own operator takes.
func (b *builder) attend(in documents, q, k, v, bias onnx.Value, heads, width int, scale float32) onnx.Value {
	shape := b.OpWith("Concat", []onnx.Attr{onnx.IntAttr("axis", 0)}, b.Ints(-1), in.length, b.Ints(int64(width)))
	batch := func(x onnx.Value) onnx.Value { return b.Op("Reshape", x, shape) }
	attrs := []onnx.Attr{onnx.IntAttr("num_heads", int64(heads)), onnx.FloatAttr("scale", scale)}
	if b.target.ownAttention(width / heads) {
		return b.reshape(b.OpWith(onnx.Own+"Attention", attrs, batch(q), batch(k), batch(v), bias), -1, int64(width))
	}
	out := b.OpWith(onnx.Contrib+"MultiHeadAttention", attrs, batch(q), batch(k), batch(v), "", in.lengths, bias)
	return b.reshape(out, -1, int64(width))
}

// headScale returns the usual factor on attention's dot products.
func headScale(width, heads int) float32 { return float32(1 / math.Sqrt(float64(width/heads))) }

// paddedHead rounds a head size up to the multiple of 8 that cached attention needs.
func paddedHead(size int) int { return (size + 7) &^ 7 }

// padHeads widens each head of x to its padded size. Zeros change no dot product.
func (b *builder) padHeads(x onnx.Value, s Shape) onnx.Value {
	return b.resizeHeads(x, s.Heads, s.HeadSize, paddedHead(s.HeadSize))
}

func (b *builder) resizeHeads(x onnx.Value, heads, from, to int) onnx.Value {
	if from == to {
		return x
	}
	x = b.Op("Pad", b.reshape(x, -1, int64(from)), b.Ints(0, 0, 0, int64(to-from)))
	return b.reshape(x, -1, int64(heads*to))
}

// step holds the inputs of a decoder graph, which Seq2Seq describes, and does
// attention over its caches.
type step struct {
	b                 *builder
	shape             Shape
	tokens            onnx.Value
	own, source       cursor
	self, cross, last []onnx.Value // by part; attention replaces those that it writes with its outputs
}

// cursor says where each row of a cache ends.
type cursor struct {
	ends    onnx.Value // the index of each row's last entry
	longest onnx.Value
	places  onnx.Value // of those entries, in a resident graph
}

// ownInputs declares the inputs that every decoder begins with.
func ownInputs(b *builder, shape Shape) *step {
	s := &step{b: b, shape: shape, tokens: b.Input("tokens", onnx.Int64, -1)}
	s.own.ends, s.own.longest = b.Input("positions", onnx.Int32, -1), b.Input("longest", onnx.Int32, 1)
	if b.target.Resident {
		s.own.places = s.placesInput()
	}
	return s
}

func newStep(b *builder, shape Shape) *step {
	s := ownInputs(b, shape)
	s.source.ends = b.Input("source_ends", onnx.Int32, -1)
	if !b.target.Resident {
		s.source.longest = b.Input("longest_source", onnx.Int32, 1)
	}
	for part := range shape.Parts {
		s.self = append(s.self, s.cacheInput(fmt.Sprint("self_", part)))
		s.cross = append(s.cross, s.cacheInput(fmt.Sprint("cross_", part)))
		if !b.target.Resident && !b.target.ownAttention(shape.HeadSize) {
			s.last = append(s.last, b.Input(fmt.Sprint("last_", part), onnx.Float, -1, 1, int64(shape.Heads*paddedHead(shape.HeadSize))))
		}
	}
	return s
}

func (s *step) cacheInput(name string) onnx.Value {
	return s.b.Input(name, s.b.float, -1, int64(s.shape.Heads), -1, int64(s.b.target.cachedHead(s.shape.HeadSize)))
}

func (s *step) outputs() []onnx.Value {
	if s.b.target.Resident {
		return s.self
	}
	var out []onnx.Value
	for part := range s.self {
		out = append(out, s.self[part], s.cross[part])
	}
	return out
}

// attendSelf stores k and v at each row's position and attends to the row so
// far. The bias, if any, has shape [rows, heads, 1, longest].
func (s *step) attendSelf(layer int, q, k, v, bias onnx.Value, scale float32) onnx.Value {
	return s.extend(s.self[2*layer:], q, k, v, s.own, bias, scale)
}

// extend stores k and v at the end of each row of the first two parts of cache, and attends to the row.
func (s *step) extend(cache []onnx.Value, q, k, v onnx.Value, at cursor, bias onnx.Value, scale float32) onnx.Value {
	if s.b.target.Resident {
		cache[0], cache[1] = s.store(cache[0], at.places, k), s.store(cache[1], at.places, v)
		return s.attendResident(cache, q, at.ends, bias, scale)
	}
	if s.b.target.ownAttention(s.shape.HeadSize) {
		return s.attendOwn(cache, q, k, v, at.ends, bias, scale)
	}
	return s.attendCached(cache, q, s.oneToken(k), s.oneToken(v), at, bias, scale)
}

// attendSource attends to each row's own source, whatever its length.
func (s *step) attendSource(layer int, q onnx.Value, scale float32) onnx.Value {
	if s.b.target.Resident {
		return s.attendResident(s.cross[2*layer:], q, s.source.ends, "", scale)
	}
	if s.b.target.ownAttention(s.shape.HeadSize) {
		return s.attendOwn(s.cross[2*layer:], q, "", "", s.source.ends, "", scale)
	}
	// The operator insists on storing a token, so it is given the last one again.
	return s.attendCached(s.cross[2*layer:], q, s.last[2*layer], s.last[2*layer+1], s.source, "", scale)
}

func (s *step) attendCached(cache []onnx.Value, q, k, v onnx.Value, at cursor, bias onnx.Value, scale float32) onnx.Value {
	heads := int64(s.shape.Heads)
	attrs := []onnx.Attr{onnx.IntAttr("num_heads", heads), onnx.IntAttr("kv_num_heads", heads), onnx.FloatAttr("scale", scale)}
	out := s.b.Node(onnx.Contrib+"GroupQueryAttention", attrs, 3,
		s.oneToken(q), k, v, cache[0], cache[1], at.ends, at.longest, "", "", "", bias)
	cache[0], cache[1] = out[1], out[2]
	return s.rows(out[0])
}

// oneToken turns each row of x into a sequence of one token, and rows turns it back.
func (s *step) oneToken(x onnx.Value) onnx.Value {
	return s.b.reshape(s.b.padHeads(x, s.shape), 0, 1, -1)
}

func (s *step) rows(x onnx.Value) onnx.Value {
	heads, size := s.shape.Heads, s.shape.HeadSize
	padded := paddedHead(size)
	return s.b.resizeHeads(s.b.reshape(x, -1, int64(heads*padded)), heads, padded, size)
}
