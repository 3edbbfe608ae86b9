// Package network turns a checkpoint into ONNX graphs. An architecture is a
// file that says how its layers are wired; the layers themselves are shared.
//
// Activations are matrices with a row per token. The encoder reads one
// document, unpadded. The decoder advances a batch of documents by one token,
// each at its own position, on caches that the caller owns.
package network

import (
	"encoding/json"
	"fmt"
	"slices"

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
// It returns logits and log-probabilities, both [rows, Vocab], and then self
// and cross for each part. Those two must be given the memory of the inputs,
// which is how the caches grow in place.
type Seq2Seq struct {
	Encoder, Decoder onnx.Model
	Folder           string // what the graphs' paths to the weights are relative to
	Shape
}

// Shape holds the sizes that a model's caller needs.
type Shape struct {
	Parts, Heads, HeadSize int // of the decoder's caches
	Vocab                  int
	Positions              int // the most tokens in an input or an output
}

// Width returns the size of one token's entry in a cache part.
func (s Shape) Width() int { return s.Heads * s.HeadSize }

// architecture is a family of encoder-decoder models, with its configuration.
type architecture interface {
	validate() error
	// shape returns the sizes, with the head size as the checkpoint has it.
	shape() Shape
	// encode returns the parts of the cross-attention cache.
	encode(b *builder, ids onnx.Value) []onnx.Value
	// decode returns the logits of the next token.
	decode(b *builder, s *step) onnx.Value
}

var architectures = map[string]func() architecture{"bart": newBART, "t5": newT5}

// Supported reports whether Build knows a model_type.
func Supported(modelType string) bool { return architectures[modelType] != nil }

// Build makes the graphs of the model that config, the text of a config.json, describes.
func Build(config []byte, weights *safetensors.Checkpoint) (*Seq2Seq, error) {
	arch, err := parseConfig(config)
	if err != nil {
		return nil, fmt.Errorf("config.json: %w", err)
	}
	shape := arch.shape()
	net := &Seq2Seq{Folder: commonFolder(weights.Files), Shape: shape}
	net.HeadSize = paddedHead(shape.HeadSize)

	enc := newBuilder(weights, net.Folder)
	for _, part := range arch.encode(enc, enc.Input("ids", onnx.Int64, -1)) {
		enc.Output(enc.padHeads(part, shape))
	}
	if enc.err != nil {
		return nil, enc.err
	}

	dec := newBuilder(weights, net.Folder)
	s := newStep(dec, shape)
	logits := arch.decode(dec, s)
	for _, v := range slices.Concat([]onnx.Value{logits, dec.Op("LogSoftmax", logits)}, s.outputs()) {
		dec.Output(v)
	}
	if dec.err != nil {
		return nil, dec.err
	}
	net.Encoder, net.Decoder = enc.Model("encoder"), dec.Model("decoder")
	return net, nil
}

func parseConfig(config []byte) (architecture, error) {
	var kind struct {
		ModelType string `json:"model_type"`
	}
	if err := json.Unmarshal(config, &kind); err != nil {
		return nil, err
	}
	if !Supported(kind.ModelType) {
		return nil, fmt.Errorf("model_type %.40q is not supported", kind.ModelType)
	}
	arch := architectures[kind.ModelType]()
	if err := json.Unmarshal(config, arch); err != nil {
		return nil, err
	}
	return arch, arch.validate()
}

// Bounds on a configuration, far above any published model's.
const (
	maxLayers = 256
	maxSize   = 1 << 20
)

func checkRange(key string, v, most int) error {
	if v < 1 || v > most {
		return fmt.Errorf("%s is %d; it must be from 1 to %d", key, v, most)
	}
	return nil
}
