package network

import (
	"fmt"

	"paperpipe/internal/model/onnx"
	"paperpipe/internal/model/safetensors"
)

// BuildMasked makes the graphs of a masked language model that writes as UniLM
// does: the output follows the source, and each token is read off a mask put
// in its place. The source does not see the output, so it is encoded once.
//
// The encoder returns the source's keys and values, with which each row of the
// one cache begins. The decoder takes
//
//	tokens     int64 [2*rows]  each row's latest token, and then a mask for each row
//	positions  int32 [2*rows]  their indexes in the row
//	longest    int32 [1]       the greatest position, plus one
//
// each part of the cache, and watched. It stores the token and then the mask, which the
// next token will overwrite. So it returns each part twice after the scores,
// and both must be given the memory of the input.
func BuildMasked(config []byte, weights *safetensors.Checkpoint, target *Target) (*Seq2Seq, error) {
	m, err := parseAs[*bert](config, notBERT)
	if err != nil {
		return nil, err
	}
	net, err := assemble(weights, target, m.cacheShape(), m.sourceParts, m.fillMask)
	if err != nil {
		return nil, err
	}
	net.Masked = true
	return net, nil
}

func (m *bert) sourceParts(b *builder) (parts []onnx.Value) {
	in := sources(b)
	x := m.embed(b, in.ids, in.positions, 0)
	for i := range m.Layers {
		layer := m.layer(b, i)
		k, v := m.square(b, x, layer+m.names.k), m.square(b, x, layer+m.names.v)
		if parts = append(parts, k, v); i < m.Layers-1 { // nothing reads the source's last layer
			x = m.feedForward(b, m.merge(b, x, m.attend(b, in, m.square(b, x, layer+m.names.q), k, v), i), i)
		}
	}
	return parts
}

func (m *bert) fillMask(b *builder) (logits onnx.Value, caches []onnx.Value) {
	s := ownInputs(b, m.cacheShape())
	at := [2]cursor{s.own, s.own}
	for h, ends := range b.halves(s.own.ends) {
		at[h].ends = ends
	}
	if b.target.Resident {
		for h, places := range b.halves(s.own.places) {
			at[h].places = places
		}
	}
	x := m.embed(b, s.tokens, b.cast(s.own.ends, onnx.Int64), min(1, m.Types-1))
	for i := range m.Layers {
		cache := []onnx.Value{s.cacheInput(fmt.Sprint("keys_", i)), s.cacheInput(fmt.Sprint("values_", i))}
		// Tokens and masks share the matrix products. Attention takes one token of a row at a time.
		q, k, v := m.qkv(b, x, i)
		qs, ks, vs := b.halves(q), b.halves(k), b.halves(v)
		var attended, keys, values [2]onnx.Value
		for h := range 2 {
			attended[h] = s.extend(cache, qs[h], ks[h], vs[h], at[h], "", m.scale())
			keys[h], values[h] = cache[0], cache[1]
		}
		caches = append(caches, keys[0], keys[1], values[0], values[1])
		both := b.OpWith("Concat", []onnx.Attr{onnx.IntAttr("axis", 0)}, attended[:]...)
		x = m.feedForward(b, m.merge(b, x, both, i), i)
	}
	return m.predict(b, b.halves(x)[1]), caches
}
