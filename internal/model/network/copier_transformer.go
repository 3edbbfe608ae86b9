package network

import (
	"fmt"
	"math"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/onnx"
)

const (
	copyEpsilon = 1e-5
	// longestWave is the period of the slowest sinusoid of positions, over 2π.
	longestWave = 1e4
)

// copyTransformer is the Transformer that copies, and SetTrans: sinusoidal positions, and a norm before each block.
type copyTransformer struct{ copier.Config }

func (m copyTransformer) encode(b *builder, in documents) (parts []onnx.Value) {
	x := m.embed(b, "encoder", in.ids, in.positions)
	for i := range m.EncoderLayers {
		name := fmt.Sprint("encoder.own.", i)
		q, k, v := m.qkv(b, x, name)
		x = b.Op("Add", x, m.square(b, b.attend(in, q, k, v, "", m.Heads, m.Width, headScale(m.Width, m.Heads)), name+".out"))
		x = m.feedForward(b, x, fmt.Sprint("encoder.feed_forward.", i))
	}
	x = m.norm(b, x, "encoder")
	for i := range m.DecoderLayers {
		for _, part := range []string{".key", ".value"} {
			heads := b.reshape(m.square(b, x, fmt.Sprint("decoder.source.", i, part)), 0, int64(m.Heads), -1)
			parts = append(parts, b.OpWith("Transpose", []onnx.Attr{onnx.IntsAttr("perm", 1, 0, 2)}, heads))
		}
	}
	return parts
}

func (m copyTransformer) decode(b *builder, s *copyStep) (logits, attention, gate onnx.Value) {
	x := m.embed(b, "decoder", s.tokens, s.position)
	if m.Architecture == copier.SetTrans {
		x = b.Op("Add", x, b.Op("Gather", b.weight("codes.weight", m.MaxPhrases, m.Width), s.codes))
	}
	// Minus infinity for the entry that is never read, and 0 for the others.
	unread := b.Op("Log", b.Op("Sign", b.cast(b.count(b.Op("Add", s.position, b.Int(2))), onnx.Float)))
	for i := range m.DecoderLayers {
		x = m.attendOwn(b, x, s.states[2*i:], unread, fmt.Sprint("decoder.own.", i))
		x, attention = m.attendSource(b, x, s, i)
		x = m.feedForward(b, x, fmt.Sprint("decoder.feed_forward.", i))
	}
	firstHead := b.OpWith("Gather", []onnx.Attr{onnx.IntAttr("axis", 1)}, attention, b.Int(0))
	x = b.linear(m.norm(b, x, "decoder"), "leave", m.Width, m.Embedding)
	return b.logits(x, "output.weight", m.Embedding, m.Vocab, ""), m.ungrid(b, s, firstHead), copyGate(b, x, m.Embedding)
}

// attendOwn adds each row's key and value to the first two of past, and attends to the row so far.
func (m copyTransformer) attendOwn(b *builder, x onnx.Value, past []onnx.Value, unread onnx.Value, name string) onnx.Value {
	heads := func(x onnx.Value) onnx.Value { return b.reshape(x, 0, int64(m.Heads), 1, -1) }
	q, k, v := m.qkv(b, x, name)
	past[0], past[1] = joined(b, 2, past[0], heads(k)), joined(b, 2, past[1], heads(v))
	attention := b.Op("Softmax", b.Op("Add", dotted(b, heads(q), past[0], headScale(m.Width, m.Heads)), unread))
	return b.Op("Add", x, m.square(b, b.reshape(b.Op("MatMul", attention, past[1]), 0, -1), name+".out"))
}

// attendSource lays the rows out by paper, so that those of one share its memory. The attention is [papers, Heads, any, words].
func (m copyTransformer) attendSource(b *builder, x onnx.Value, s *copyStep, layer int) (sum, attention onnx.Value) {
	swap := func(x onnx.Value) onnx.Value {
		return b.OpWith("Transpose", []onnx.Attr{onnx.IntsAttr("perm", 0, 2, 1, 3)}, x)
	}
	name := fmt.Sprint("decoder.source.", layer)
	q := swap(b.reshape(b.Op("Gather", m.square(b, m.norm(b, x, name), name+".query"), s.grid), 0, 0, int64(m.Heads), -1))
	attention = b.Op("Softmax", b.Op("Add", dotted(b, q, s.memory[2*layer], headScale(m.Width, m.Heads)), s.padding))
	mixed := m.ungrid(b, s, b.reshape(swap(b.Op("MatMul", attention, s.memory[2*layer+1])), 0, 0, -1))
	return b.Op("Add", x, m.square(b, mixed, name+".out")), attention
}

// ungrid picks the rows out of [papers, any, size].
func (m copyTransformer) ungrid(b *builder, s *copyStep, x onnx.Value) onnx.Value {
	return b.Op("Gather", b.OpWith("Flatten", []onnx.Attr{onnx.IntAttr("axis", 2)}, x), s.cells)
}

// embed adds the sines, and then the cosines, of the positions.
func (m copyTransformer) embed(b *builder, half string, ids, positions onnx.Value) onnx.Value {
	x := b.Op("Mul", wordVectors(b, m.Config, ids), b.Float(float32(math.Sqrt(float64(m.Width)))))
	waves := b.cast(b.count(b.Ints(int64(m.Width/2))), onnx.Float)
	rates := b.Op("Exp", b.Op("Mul", waves, b.Float(float32(-math.Log(longestWave)/float64(m.Width/2)))))
	angles := b.Op("Mul", b.reshape(b.cast(positions, onnx.Float), -1, 1), rates)
	return b.Op("Add", b.linear(x, half+".enter", m.Embedding, m.Width), joined(b, 1, b.Op("Sin", angles), b.Op("Cos", angles)))
}

func (m copyTransformer) norm(b *builder, x onnx.Value, name string) onnx.Value {
	return b.layerNorm(x, name+".norm", m.Width, copyEpsilon)
}

func (m copyTransformer) square(b *builder, x onnx.Value, name string) onnx.Value {
	return b.linear(x, name, m.Width, m.Width)
}

func (m copyTransformer) qkv(b *builder, x onnx.Value, name string) (q, k, v onnx.Value) {
	x = m.norm(b, x, name)
	return m.square(b, x, name+".query"), m.square(b, x, name+".key"), m.square(b, x, name+".value")
}

func (m copyTransformer) feedForward(b *builder, x onnx.Value, name string) onnx.Value {
	h := b.Op("Relu", b.linear(m.norm(b, x, name), name+".up", m.Width, m.FeedForward))
	return b.Op("Add", x, b.linear(h, name+".down", m.FeedForward, m.Width))
}
