package network

import (
	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/safetensors"
)

// Reader is an encoder alone. It takes
//
//	ids  int64 [documents, tokens]
//
// and returns a row for each token, [documents * tokens, Width]. resident.go says how it differs on a GPU.
type Reader struct {
	Model  onnx.Model
	Folder string // what the graph's paths to the weights are relative to
	Width  int
	Limits
	*Target
}

// BuildReader makes the graph of a model's encoder. Its rows are the logits of
// a token classifier with that many labels or, for no labels, the last layer.
func BuildReader(config []byte, weights *safetensors.Checkpoint, target *Target, labels int) (*Reader, error) {
	arch, err := parseAs[encoder](config, "")
	if err != nil {
		return nil, err
	}
	net := &Reader{Folder: commonFolder(weights.Files), Width: arch.width(), Limits: arch.limits(), Target: target}
	b := newBuilder(weights, net.Folder, target)
	x := arch.encode(b, manyDocuments(b))
	if labels > 0 {
		x, net.Width = b.linear(x, "classifier", net.Width, labels), labels
	}
	if b.err != nil {
		return nil, b.err
	}
	b.Output(b.widen(x))
	net.Model = b.Model("reader")
	return net, nil
}
