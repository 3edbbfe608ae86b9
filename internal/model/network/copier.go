package network

import (
	"fmt"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/safetensors"
)

// Copier is a generator that reads whole words and can copy them.
//
// Its encoder takes one paper's ids, int64 [words]. It returns the parts of the memory, each
// [Heads, words, HeadSize], and then, if the model is recurrent, the first states, each [1, Width].
//
// Its decoder advances some rows by a token. A paper has one row, or one for each control code
// that is still writing. The decoder takes
//
//	tokens   int64 [rows]                 each row's latest token
//	position int64 [1]                    the index of those tokens
//	codes    int64 [rows]                 each row's control code
//	parents  int64 [rows]                 where each row is in the states
//	grid     int64 [papers, any]          each paper's rows, padded with any row
//	cells    int64 [rows]                 where each row is in the flattened grid
//	padding  float [papers, 1, 1, words]  0 for a word, and minus infinity past the last
//	memory   float [papers, Heads, words, HeadSize], for each part
//	state    float [any, Width], or [any, Heads, 1+position, HeadSize], for each state
//
// A Transformer's states are its keys and values so far, after one entry that is never read, since
// the runtime takes no empty tensor. The decoder returns the probabilities of the vocabulary [rows, Vocab]
// and of the source's words [rows, words], the share of the former [rows, 1], and the rows' new states.
type Copier struct {
	Encoder, Decoder onnx.Model
	Folder           string // what the graphs' paths to the weights are relative to
	copier.Config
	Parts, States, HeadSize int
	// Rounds says that activations are rounded to 8 bits. That can magnify the last bit of
	// an attention, which depends on the batch's shape, so papers must be decoded alone.
	Rounds bool
}

// pointer is the layers of a Copier.
type pointer interface {
	// encode returns the parts of the memory and any first states.
	encode(b *builder, in documents) []onnx.Value
	// decode replaces the step's states. It returns what the output layer makes of the step, the attention and the gate's logit.
	decode(b *builder, s *copyStep) (logits, attention, gate onnx.Value)
}

// copyStep holds the inputs of a Copier's decoder.
type copyStep struct {
	tokens, position, codes onnx.Value
	grid, cells, padding    onnx.Value
	memory, states          []onnx.Value
}

// BuildCopier makes the graphs of a generator that copies.
func BuildCopier(c copier.Config, weights *safetensors.Checkpoint, target *Target) (*Copier, error) {
	net := &Copier{Folder: commonFolder(weights.Files), Config: c, Rounds: target.Precision == Int8}
	var arch pointer
	switch c.Architecture {
	case copier.CatSeq:
		arch, net.Heads, net.Parts, net.States = catSeq{recurrent{c}}, 1, 2, 1
	case copier.ExHiRD:
		arch, net.Heads, net.Parts, net.States = exHiRD{recurrent{c}}, 1, 1, 3
	default:
		arch, net.Parts, net.States = copyTransformer{c}, 2*c.DecoderLayers, 2*c.DecoderLayers
	}
	net.HeadSize = c.Width / net.Heads

	enc := newBuilder(weights, net.Folder, target)
	for _, v := range arch.encode(enc, oneDocument(enc)) {
		enc.Output(v)
	}
	if enc.err != nil {
		return nil, enc.err
	}

	dec := newBuilder(weights, net.Folder, target)
	s := net.newStep(dec)
	logits, attention, gate := arch.decode(dec, s)
	for _, v := range append([]onnx.Value{dec.Op("Softmax", logits), attention, dec.Op("Sigmoid", gate)}, s.states...) {
		dec.Output(v)
	}
	if dec.err != nil {
		return nil, dec.err
	}
	net.Encoder, net.Decoder = enc.Model("encoder"), dec.Model("decoder")
	return net, nil
}

func (net *Copier) newStep(b *builder) *copyStep {
	s := &copyStep{tokens: b.Input("tokens", onnx.Int64, -1), position: b.Input("position", onnx.Int64, 1), codes: b.Input("codes", onnx.Int64, -1)}
	parents := b.Input("parents", onnx.Int64, -1)
	s.grid, s.cells = b.Input("grid", onnx.Int64, -1, -1), b.Input("cells", onnx.Int64, -1)
	s.padding = b.Input("padding", onnx.Float, -1, 1, 1, -1)
	shape := []int64{-1, int64(net.Heads), -1, int64(net.HeadSize)}
	for i := range net.Parts {
		s.memory = append(s.memory, b.Input(fmt.Sprint("memory_", i), onnx.Float, shape...))
	}
	if net.Recurrent() {
		shape = []int64{-1, int64(net.Width)}
	}
	for i := range net.States {
		s.states = append(s.states, b.Op("Gather", b.Input(fmt.Sprint("state_", i), onnx.Float, shape...), parents))
	}
	return s
}

// wordVectors looks up whole words, for the encoder and the decoder alike.
func wordVectors(b *builder, c copier.Config, ids onnx.Value) onnx.Value {
	return b.lookup("embedding.weight", c.Vocab, c.Embedding, ids)
}

func joined(b *builder, axis int64, parts ...onnx.Value) onnx.Value {
	return b.OpWith("Concat", []onnx.Attr{onnx.IntAttr("axis", axis)}, parts...)
}

// dotted returns the products of each query with each key, times scale. Those lie along the last axis but one.
func dotted(b *builder, queries, keys onnx.Value, scale float32) onnx.Value {
	return b.OpWith(onnx.Contrib+"FusedMatMul", []onnx.Attr{onnx.IntAttr("transB", 1), onnx.FloatAttr("alpha", scale)}, queries, keys)
}

// copyGate has one row of weights, which is not worth a lower precision.
func copyGate(b *builder, x onnx.Value, inputs int) onnx.Value {
	return b.Op("Add", dotted(b, x, b.weight("gate.weight", 1, inputs), 1), b.weight("gate.bias", 1))
}
