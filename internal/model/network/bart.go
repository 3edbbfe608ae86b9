package network

import (
	"cmp"
	"fmt"
	"math"

	"paperpipe/internal/model/onnx"
)

const (
	bartEpsilon = 1e-5
	// bartPositionOffset is the row of position 0 in the position embeddings.
	bartPositionOffset = 2
)

// bart is BART: learned positions, and a norm after each residual sum.
type bart struct {
	Vocab          int    `json:"vocab_size"`
	Positions      int    `json:"max_position_embeddings"`
	Width          int    `json:"d_model"`
	EncoderLayers  int    `json:"encoder_layers"`
	EncoderHeads   int    `json:"encoder_attention_heads"`
	EncoderInner   int    `json:"encoder_ffn_dim"`
	DecoderLayers  int    `json:"decoder_layers"`
	DecoderHeads   int    `json:"decoder_attention_heads"`
	DecoderInner   int    `json:"decoder_ffn_dim"`
	Activation     string `json:"activation_function"`
	ScaleEmbedding bool   `json:"scale_embedding"`
}

// newBART returns the defaults of transformers, for keys that a config leaves out.
func newBART() encoder {
	return &bart{
		Vocab: 50265, Positions: 1024, Width: 1024, Activation: "gelu",
		EncoderLayers: 12, EncoderHeads: 16, EncoderInner: 4096,
		DecoderLayers: 12, DecoderHeads: 16, DecoderInner: 4096,
	}
}

func (m *bart) validate() error {
	return cmp.Or(
		checkRange("vocab_size", m.Vocab, maxSize),
		checkRange("max_position_embeddings", m.Positions, maxSize),
		checkRange("d_model", m.Width, maxSize),
		checkRange("encoder_layers", m.EncoderLayers, maxLayers),
		checkHeads("encoder_attention_heads", m.EncoderHeads, m.Width),
		checkRange("encoder_ffn_dim", m.EncoderInner, maxSize),
	)
}

func (m *bart) validateDecoder() error {
	return cmp.Or(
		checkRange("decoder_layers", m.DecoderLayers, maxLayers),
		checkHeads("decoder_attention_heads", m.DecoderHeads, m.Width),
		checkRange("decoder_ffn_dim", m.DecoderInner, maxSize),
	)
}

func (m *bart) width() int { return m.Width }

func (m *bart) limits() Limits { return Limits{m.Vocab, min(m.Positions, MaxTokens)} }

func (m *bart) shape() Shape {
	return Shape{Parts: 2 * m.DecoderLayers, Heads: m.DecoderHeads, HeadSize: m.Width / m.DecoderHeads, Limits: m.limits()}
}

func (m *bart) encode(b *builder, in documents) onnx.Value {
	scale := headScale(m.Width, m.EncoderHeads)
	x := m.embed(b, "encoder", in.ids, in.positions)
	for i := range m.EncoderLayers {
		layer := m.layer(b, "encoder", i)
		q, k, v := m.qkv(b, x, layer+"self_attn")
		x = m.merge(b, x, b.attend(in, q, k, v, "", m.EncoderHeads, m.Width, scale), layer+"self_attn")
		x = m.feedForward(b, x, layer, m.EncoderInner)
	}
	return x
}

func (m *bart) crossParts(b *builder, x onnx.Value) (parts []onnx.Value) {
	for i := range m.DecoderLayers {
		name := m.layer(b, "decoder", i) + "encoder_attn"
		parts = append(parts, m.square(b, x, name+".k_proj"), m.square(b, x, name+".v_proj"))
	}
	return parts
}

func (m *bart) decode(b *builder, s *step) onnx.Value {
	scale := headScale(m.Width, m.DecoderHeads)
	x := m.embed(b, "decoder", s.tokens, b.cast(s.own.ends, onnx.Int64))
	for i := range m.DecoderLayers {
		layer := m.layer(b, "decoder", i)
		q, k, v := m.qkv(b, x, layer+"self_attn")
		x = m.merge(b, x, s.attendSelf(i, q, k, v, "", scale), layer+"self_attn")
		q = m.square(b, x, layer+"encoder_attn.q_proj")
		x = m.merge(b, x, s.attendSource(i, q, scale), layer+"encoder_attn")
		x = m.feedForward(b, x, layer, m.DecoderInner)
	}
	var bias onnx.Value
	if b.has("final_logits_bias") {
		bias = b.weight("final_logits_bias", 1, m.Vocab)
	}
	return b.logits(x, b.anyOf("lm_head.weight", m.sharedTable(b)), m.Width, m.Vocab, bias)
}

// root returns what tensor names start with: a bare BartModel saves them without "model.".
func (m *bart) root(b *builder) string {
	if b.has("encoder.embed_positions.weight") {
		return ""
	}
	return "model."
}

func (m *bart) layer(b *builder, half string, i int) string {
	return fmt.Sprintf("%s%s.layers.%d.", m.root(b), half, i)
}

func (m *bart) sharedTable(b *builder) string {
	root := m.root(b)
	return b.anyOf(root+"shared.weight", root+"decoder.embed_tokens.weight", root+"encoder.embed_tokens.weight", "lm_head.weight")
}

func (m *bart) embed(b *builder, half string, ids, positions onnx.Value) onnx.Value {
	half = m.root(b) + half
	x := b.lookup(b.anyOf(half+".embed_tokens.weight", m.sharedTable(b)), m.Vocab, m.Width, ids)
	if m.ScaleEmbedding {
		x = b.scaled(x, math.Sqrt(float64(m.Width)))
	}
	table := b.weight(half+".embed_positions.weight", m.Positions+bartPositionOffset, m.Width)
	x = b.Op("Add", x, b.Op("Gather", table, b.Op("Add", positions, b.Int(bartPositionOffset))))
	return b.layerNorm(x, half+".layernorm_embedding", m.Width, bartEpsilon)
}

func (m *bart) square(b *builder, x onnx.Value, name string) onnx.Value {
	return b.linear(x, name, m.Width, m.Width)
}

func (m *bart) qkv(b *builder, x onnx.Value, name string) (q, k, v onnx.Value) {
	return m.square(b, x, name+".q_proj"), m.square(b, x, name+".k_proj"), m.square(b, x, name+".v_proj")
}

// merge adds the result of the named attention to x.
func (m *bart) merge(b *builder, x, attended onnx.Value, name string) onnx.Value {
	return b.layerNorm(b.Op("Add", x, m.square(b, attended, name+".out_proj")), name+"_layer_norm", m.Width, bartEpsilon)
}

func (m *bart) feedForward(b *builder, x onnx.Value, layer string, inner int) onnx.Value {
	h := b.activated(x, layer+"fc1", m.Width, inner, m.Activation)
	return b.layerNorm(b.Op("Add", x, b.linear(h, layer+"fc2", inner, m.Width)), layer+"final_layer_norm", m.Width, bartEpsilon)
}
