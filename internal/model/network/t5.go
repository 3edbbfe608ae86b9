package network

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strings"

	"paperpipe/internal/model/onnx"
)

// t5 is T5 and its gated successors: relative positions, no biases, and a
// norm before each sublayer. The sum that the sublayers add to outgrows float16,
// so it and all that leads up to it are float32 in any precision.
type t5 struct {
	Vocab         int     `json:"vocab_size"`
	Width         int     `json:"d_model"`
	Heads         int     `json:"num_heads"`
	HeadSize      int     `json:"d_kv"`
	Inner         int     `json:"d_ff"`
	EncoderLayers int     `json:"num_layers"`
	DecoderLayers int     `json:"num_decoder_layers"`
	Buckets       int     `json:"relative_attention_num_buckets"`
	MaxDistance   int     `json:"relative_attention_max_distance"`
	Epsilon       float32 `json:"layer_norm_epsilon"`
	FeedForward   string  `json:"feed_forward_proj"`
	Activation    string  `json:"dense_act_fn"`
	Tied          bool    `json:"tie_word_embeddings"`
	// ScaleOutput is saved by transformers 5, which sets Tied on every model.
	ScaleOutput *bool `json:"scale_decoder_outputs"`
}

// newT5 returns the defaults of transformers, for keys that a config leaves out.
func newT5() encoder {
	return &t5{
		Vocab: 32128, Width: 512, Heads: 8, HeadSize: 64, Inner: 2048, EncoderLayers: 6,
		Buckets: 32, MaxDistance: 128, Epsilon: 1e-6, FeedForward: "relu", Tied: true,
	}
}

func (m *t5) validate() error {
	if m.Buckets < 4 || m.MaxDistance <= m.Buckets/2 {
		return errors.New("relative attention needs 4 buckets or more, and a max_distance above half their number")
	}
	return cmp.Or(
		checkRange("vocab_size", m.Vocab, maxSize),
		checkRange("d_model", m.Width, maxSize),
		checkRange("num_heads", m.Heads, maxSize),
		checkRange("d_kv", m.HeadSize, maxSize),
		checkRange("d_ff", m.Inner, maxSize),
		checkRange("num_layers", m.EncoderLayers, maxLayers),
	)
}

func (m *t5) validateDecoder() error {
	return checkRange("num_decoder_layers", m.decoderLayers(), maxLayers)
}

func (m *t5) width() int { return m.Width }

func (m *t5) limits() Limits { return Limits{m.Vocab, MaxTokens} }

func (m *t5) decoderLayers() int { return cmp.Or(m.DecoderLayers, m.EncoderLayers) }

func (m *t5) shape() Shape {
	return Shape{Parts: 2 * m.decoderLayers(), Heads: m.Heads, HeadSize: m.HeadSize, Limits: m.limits()}
}

func (m *t5) encode(b *builder, in documents) onnx.Value {
	queries := b.count(in.length)
	keys := queries
	if b.target.ownAttention(m.HeadSize) { // which takes each offset once
		queries = b.Op("Sub", in.length, b.Int(1))
		keys = b.count(b.Op("Add", in.length, queries))
	}
	bias := b.Op("Unsqueeze", m.positionBias(b, "encoder", queries, keys), b.Ints(0))
	x := m.embed(b, "encoder", in.ids)
	for i := range m.EncoderLayers {
		layer := fmt.Sprintf("%sencoder.block.%d.layer.", m.root(b), i)
		q, k, v := m.qkv(b, x, layer+"0")
		x = m.merge(b, x, b.attend(in, q, k, v, bias, m.Heads, m.Heads*m.HeadSize, 1), layer+"0.SelfAttention")
		x = m.feedForward(b, x, layer+"1")
	}
	return m.norm(b, x, m.root(b)+"encoder.final_layer_norm")
}

func (m *t5) crossParts(b *builder, x onnx.Value) (parts []onnx.Value) {
	for i := range m.decoderLayers() {
		name := fmt.Sprintf("decoder.block.%d.layer.1.EncDecAttention", i)
		parts = append(parts, m.toHeads(b, x, name+".k"), m.toHeads(b, x, name+".v"))
	}
	return parts
}

func (m *t5) decode(b *builder, s *step) onnx.Value {
	bias := m.positionBias(b, "decoder", b.cast(s.own.ends, onnx.Int64), b.count(b.cast(s.own.longest, onnx.Int64)))
	bias = b.Op("Unsqueeze", b.OpWith("Transpose", []onnx.Attr{onnx.IntsAttr("perm", 1, 0, 2)}, bias), b.Ints(2))
	x := m.embed(b, "decoder", s.tokens)
	for i := range m.decoderLayers() {
		layer := fmt.Sprintf("decoder.block.%d.layer.", i)
		q, k, v := m.qkv(b, x, layer+"0")
		x = m.merge(b, x, s.attendSelf(i, q, k, v, bias, 1), layer+"0.SelfAttention")
		q = m.toHeads(b, m.norm(b, x, layer+"1.layer_norm"), layer+"1.EncDecAttention.q")
		x = m.merge(b, x, s.attendSource(i, q, 1), layer+"1.EncDecAttention")
		x = m.feedForward(b, x, layer+"2")
	}
	x = m.norm(b, x, "decoder.final_layer_norm")
	if m.scalesOutput() {
		x = b.scaled(x, 1/math.Sqrt(float64(m.Width)))
	}
	head := "lm_head.weight"
	if m.Tied {
		head = b.anyOf(head, m.sharedTable(b))
	}
	return b.logits(x, head, m.Width, m.Vocab, "")
}

func (m *t5) scalesOutput() bool {
	if m.ScaleOutput != nil {
		return *m.ScaleOutput
	}
	return m.Tied
}

// root returns what the encoder's tensor names start with: a tagger has it as its "transformer".
func (m *t5) root(b *builder) string {
	if b.has("transformer.encoder.final_layer_norm.weight") {
		return "transformer."
	}
	return ""
}

func (m *t5) sharedTable(b *builder) string {
	return b.anyOf(m.root(b)+"shared.weight", m.root(b)+"encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
}

func (m *t5) embed(b *builder, half string, ids onnx.Value) onnx.Value {
	return b.widen(b.lookup(b.anyOf(m.root(b)+half+".embed_tokens.weight", m.sharedTable(b)), m.Vocab, m.Width, ids))
}

func (m *t5) norm(b *builder, x onnx.Value, name string) onnx.Value {
	return b.rmsNorm(x, name, m.Width, m.Epsilon)
}

func (m *t5) toHeads(b *builder, x onnx.Value, name string) onnx.Value {
	return b.project(x, name+".weight", m.Width, m.Heads*m.HeadSize, "")
}

func (m *t5) qkv(b *builder, x onnx.Value, sublayer string) (q, k, v onnx.Value) {
	x = m.norm(b, x, sublayer+".layer_norm")
	name := sublayer + ".SelfAttention"
	return m.toHeads(b, x, name+".q"), m.toHeads(b, x, name+".k"), m.toHeads(b, x, name+".v")
}

// merge adds the result of the named attention to x.
func (m *t5) merge(b *builder, x, attended onnx.Value, name string) onnx.Value {
	attended = b.widen(attended)
	return b.inFloat32(func() onnx.Value { return b.project(attended, name+".o.weight", m.Heads*m.HeadSize, m.Width, x) })
}

func (m *t5) feedForward(b *builder, x onnx.Value, sublayer string) onnx.Value {
	activation, gated := strings.CutPrefix(m.FeedForward, "gated-")
	if m.FeedForward == "gated-gelu" {
		activation = "gelu_new"
	}
	activation = cmp.Or(m.Activation, activation)

	name := sublayer + ".DenseReluDense."
	normed := m.norm(b, x, sublayer+".layer_norm")
	var h onnx.Value
	if gated {
		h = b.widen(b.expand(normed, name+"wi_0.weight", m.Width, m.Inner, "", activation))
		h = b.Op("Mul", h, b.widen(b.project(normed, name+"wi_1.weight", m.Width, m.Inner, "")))
	} else {
		h = b.widen(b.expand(normed, name+"wi.weight", m.Width, m.Inner, "", activation))
	}
	return b.inFloat32(func() onnx.Value { return b.project(h, name+"wo.weight", m.Inner, m.Width, x) })
}

// positionBias returns the bias [heads, queries, keys] that every layer of one half adds to attention.
func (m *t5) positionBias(b *builder, half string, queries, keys onnx.Value) onnx.Value {
	reach := min(m.MaxDistance, MaxTokens) // all greater distances share a bucket
	buckets := make([]int64, 2*reach+1)
	for i := range buckets {
		buckets[i] = int64(m.bucket(i-reach, half == "encoder"))
	}
	weights := b.weight(m.root(b)+half+".block.0.layer.0.SelfAttention.relative_attention_bias.weight", m.Buckets, m.Heads)
	byOffset := b.Op("Transpose", b.Op("Gather", weights, b.Ints(buckets...)))

	offsets := b.Op("Sub", b.Op("Add", keys, b.Int(int64(reach))), b.reshape(queries, -1, 1))
	offsets = b.Op("Clip", offsets, b.Int(0), b.Int(int64(2*reach)))
	return b.OpWith("Gather", []onnx.Attr{onnx.IntAttr("axis", 1)}, byOffset, offsets)
}

// bucket returns the bucket of a key that lies offset tokens after its query.
// Near distances have one each, and far ones share by their logarithm.
func (m *t5) bucket(offset int, bothWays bool) int {
	first, n, distance := 0, m.Buckets, max(-offset, 0)
	if bothWays {
		n /= 2
		if offset > 0 {
			first, distance = n, offset
		}
	}
	exact := n / 2
	if distance < exact {
		return first + distance
	}
	// Rounded to float32 at each step, as in PyTorch: some distances fall right on a boundary.
	ratio := float32(math.Log(float64(float32(distance) / float32(exact))))
	ratio /= float32(math.Log(float64(m.MaxDistance) / float64(exact)))
	return first + min(exact+int(ratio*float32(n-exact)), n-1)
}
