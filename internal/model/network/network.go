// Package network turns a checkpoint into ONNX graphs. An architecture is a
// file that says how its layers are wired; the layers themselves are shared.
//
// Activations are matrices with a row per token. An encoder reads documents
// of one length, so nothing is padded. A decoder advances a batch of documents by
// one token, each at its own position, on caches that the caller owns.
package network

import (
	"fmt"
	"math"

	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/safetensors"
)

// MaxTokens bounds a model's input and its output, since attention takes
// memory in the square of the length.
const MaxTokens = 4096

// Seq2Seq is an encoder-decoder model.
//
// Each decoder layer has two cache parts, keys and then values. The encoder takes
//
//	ids            int64 [tokens]
//
// and returns each part of the cross-attention cache as [tokens, Width]. The decoder takes
//
//	tokens         int64 [rows]  each row's latest token
//	positions      int32 [rows]  the index of that token
//	longest        int32 [1]     the greatest position, plus one
//	source_ends    int32 [rows]  the index of each row's last source token
//	longest_source int32 [1]     the greatest source end, plus one
//
// and then, for each part,
//
//	self           [rows, Heads, any capacity, HeadSize]
//	cross          [rows, Heads, any capacity, HeadSize]
//	last           [rows, 1, Width]  the part's entry for the last source token
//
// and last of all
//
//	watched        int64 [rows, any]  the tokens that some generation rule may bear on
//
// It returns
//
//	best           int64 [rows, 1]        the first most likely token that is not watched
//	logits         float [rows, any + 1]  of the watched tokens, and then of that one
//	log_probs      float [rows, any + 1]  of the same
//
// and then self and cross for each part. Those two must be given the memory of
// the inputs, which is how the caches grow in place.
//
// BuildMasked describes the other kind of Seq2Seq, and resident.go and own.go how both can differ.
type Seq2Seq struct {
	Encoder, Decoder onnx.Model
	Folder           string // what the graphs' paths to the weights are relative to
	Masked           bool
	Halved           bool // its caches are as own.go describes
	*Target
	Shape
}

// Limits says what a model can be given.
type Limits struct {
	Vocab     int
	Positions int // the most tokens in an input or an output
}

// Shape holds the sizes that a model's caller needs.
type Shape struct {
	Parts, Heads, HeadSize int // of the decoder's caches
	Limits
}

// Width returns the size of one token's entry in a cache part.
func (s Shape) Width() int { return s.Heads * s.HeadSize }

// encoder is a family of models that read text, with its configuration.
type encoder interface {
	validate() error
	limits() Limits
	width() int
	// encode returns the last layer.
	encode(b *builder, in documents) onnx.Value
}

// encoderDecoder is a family that writes too.
type encoderDecoder interface {
	encoder
	validateDecoder() error
	// shape returns the sizes, with the head size as the checkpoint has it.
	shape() Shape
	// crossParts turns the encoder's last layer into the parts of the cross-attention cache.
	crossParts(b *builder, x onnx.Value) []onnx.Value
	// decode returns the logits of the next token.
	decode(b *builder, s *step) onnx.Value
}

// Build makes the graphs of the encoder-decoder that config, the text of a config.json, describes.
func Build(config []byte, weights *safetensors.Checkpoint, target *Target) (*Seq2Seq, error) {
	arch, err := parseAs[encoderDecoder](config, "has no decoder")
	if err != nil {
		return nil, err
	}
	if err := arch.validateDecoder(); err != nil {
		return nil, fmt.Errorf("config.json: %w", err)
	}
	shape := arch.shape()
	return assemble(weights, target, shape,
		func(b *builder) []onnx.Value { return arch.crossParts(b, arch.encode(b, sources(b))) },
		func(b *builder) (onnx.Value, []onnx.Value) {
			s := newStep(b, shape)
			logits := arch.decode(b, s)
			return logits, s.outputs()
		})
}

// assemble makes the two graphs from functions that add their inputs and layers.
func assemble(weights *safetensors.Checkpoint, target *Target, shape Shape,
	encode func(*builder) (parts []onnx.Value), decode func(*builder) (logits onnx.Value, caches []onnx.Value),
) (*Seq2Seq, error) {
	net := &Seq2Seq{Folder: commonFolder(weights.Files), Target: target, Shape: shape}
	net.HeadSize, net.Halved = target.cachedHead(shape.HeadSize), target.ownAttention(shape.HeadSize)

	enc := newBuilder(weights, net.Folder, target)
	if parts := encode(enc); target.Resident {
		(&step{b: enc, shape: shape}).storeParts(parts)
	} else {
		for _, part := range parts {
			if target.ownAttention(shape.HeadSize) {
				part = enc.Op(onnx.Own+"Halve", part)
			}
			enc.Output(enc.padHeads(part, shape))
		}
	}
	if enc.err != nil {
		return nil, enc.err
	}

	dec := newBuilder(weights, net.Folder, target)
	logits, caches := decode(dec)
	dec.shortlist(dec.widen(logits))
	for _, v := range caches {
		dec.OutputOf(dec.float, v)
	}
	if dec.err != nil {
		return nil, dec.err
	}
	net.Encoder, net.Decoder = enc.Model("encoder"), dec.Model("decoder")
	return net, nil
}

// shortlist declares the scores that a decoder returns. They are all that any
// generation rule needs, so the vocabulary's stay in the graph.
func (b *builder) shortlist(logits onnx.Value) {
	along := []onnx.Attr{onnx.IntAttr("axis", 1)}
	watched := b.Input("watched", onnx.Int64, -1, -1)
	never := b.Op("Expand", b.Float(float32(math.Inf(-1))), b.Op("Shape", watched))
	best := b.OpWith("ArgMax", along, b.OpWith("ScatterElements", along, logits, watched, never))
	listed := b.OpWith("Concat", along, watched, best)
	b.OutputOf(onnx.Int64, best)
	b.Output(b.OpWith("GatherElements", along, logits, listed))
	b.Output(b.OpWith("GatherElements", along, b.Op("LogSoftmax", logits), listed))
}
