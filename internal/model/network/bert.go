package network

import (
	"cmp"
	"errors"
	"fmt"

	"paperpipe/internal/model/onnx"
)

// bert is BERT or RoBERTa: learned positions and token types, and a norm after each residual sum.
type bert struct {
	Vocab        int     `json:"vocab_size"`
	Positions    int     `json:"max_position_embeddings"`
	Types        int     `json:"type_vocab_size"`
	Width        int     `json:"hidden_size"`
	Layers       int     `json:"num_hidden_layers"`
	Heads        int     `json:"num_attention_heads"`
	Inner        int     `json:"intermediate_size"`
	Activation   string  `json:"hidden_act"`
	Epsilon      float32 `json:"layer_norm_eps"`
	Pad          int     `json:"pad_token_id"`
	PositionKind string  `json:"position_embedding_type"`
	Causal       bool    `json:"is_decoder"`

	kind  string // the model_type, which is also the name of the trunk in a model with a head
	half  string // what tensor names start with in an encoder-decoder
	names *layerNames
}

// layerNames says what a family calls the parts of a layer.
type layerNames struct{ layers, q, k, v, merge, mergeNorm, widen, narrow, finalNorm string }

var bertNames = layerNames{
	"encoder.layer", "attention.self.query", "attention.self.key", "attention.self.value", "attention.output.dense",
	"attention.output.LayerNorm", "intermediate.dense", "output.dense", "output.LayerNorm",
}

// newBERT returns the defaults of transformers, for keys that a config leaves out.
func newBERT() encoder { return bertDefaults("bert", 30522, 0) }

func newRoBERTa() encoder { return bertDefaults("roberta", 50265, 1) }

func bertDefaults(kind string, vocab, pad int) *bert {
	return &bert{
		Vocab: vocab, Positions: 512, Types: 2, Width: 768, Layers: 12, Heads: 12, Inner: 3072,
		Activation: "gelu", Epsilon: 1e-12, Pad: pad, PositionKind: "absolute", kind: kind, names: &bertNames,
	}
}

func (m *bert) validate() error {
	if m.Causal {
		return errors.New("is_decoder is true, so the model reads from left to right only; use an encoder")
	}
	return m.validateSizes()
}

func (m *bert) validateSizes() error {
	if m.PositionKind != "absolute" {
		return fmt.Errorf("position_embedding_type %.40q is not supported; only absolute is", m.PositionKind)
	}
	if m.offset() < 0 || m.offset() >= m.Positions {
		return fmt.Errorf("max_position_embeddings is %d and pad_token_id %d, which leaves no positions", m.Positions, m.Pad)
	}
	return cmp.Or(
		checkRange("vocab_size", m.Vocab, maxSize),
		checkRange("max_position_embeddings", m.Positions, maxSize),
		checkRange("type_vocab_size", m.Types, maxSize),
		checkRange("hidden_size", m.Width, maxSize),
		checkRange("num_hidden_layers", m.Layers, maxLayers),
		checkHeads("num_attention_heads", m.Heads, m.Width),
		checkRange("intermediate_size", m.Inner, maxSize),
	)
}

// offset returns the row of position 0 in the position embeddings.
func (m *bert) offset() int {
	if m.kind == "roberta" {
		return m.Pad + 1
	}
	return 0
}

func (m *bert) width() int { return m.Width }

func (m *bert) limits() Limits { return Limits{m.Vocab, min(m.Positions-m.offset(), MaxTokens)} }

func (m *bert) cacheShape() Shape {
	return Shape{Parts: 2 * m.Layers, Heads: m.Heads, HeadSize: m.Width / m.Heads, Limits: m.limits()}
}

func (m *bert) encode(b *builder, in documents) onnx.Value {
	x := m.embed(b, in.ids, in.positions, 0)
	for i := range m.Layers {
		q, k, v := m.qkv(b, x, i)
		x = m.feedForward(b, m.merge(b, x, m.attend(b, in, q, k, v), i), i)
	}
	return x
}

// root returns what the trunk's tensor names start with: a bare BertModel saves them without "bert.".
func (m *bert) root(b *builder) string {
	if b.has(m.half + "embeddings.position_embeddings.weight") {
		return m.half
	}
	return m.half + m.kind + "."
}

func (m *bert) layer(b *builder, i int) string {
	return fmt.Sprintf("%s%s.%d.", m.root(b), m.names.layers, i)
}

// headNames returns the names of the language-model head and of its first two parts.
func (m *bert) headNames() (head, dense, norm string) {
	if m.kind == "roberta" {
		head = m.half + "lm_head."
		return head, head + "dense", head + "layer_norm"
	}
	head = m.half + "cls.predictions."
	return head, head + "transform.dense", head + "transform.LayerNorm"
}

func (m *bert) wordTable(b *builder) string {
	head, _, _ := m.headNames()
	return b.anyOf(m.root(b)+"embeddings.word_embeddings.weight", head+"decoder.weight")
}

func (m *bert) embed(b *builder, ids, positions onnx.Value, tokenType int) onnx.Value {
	name := m.root(b) + "embeddings."
	x := b.lookup(m.wordTable(b), m.Vocab, m.Width, ids)
	if m.kind != "distilbert" {
		x = b.Op("Add", x, b.Op("Gather", b.weight(name+"token_type_embeddings.weight", m.Types, m.Width), b.Int(int64(tokenType))))
	}
	table := b.weight(name+"position_embeddings.weight", m.Positions, m.Width)
	x = b.Op("Add", x, b.Op("Gather", table, b.Op("Add", positions, b.Int(int64(m.offset())))))
	return b.layerNorm(x, name+"LayerNorm", m.Width, m.Epsilon)
}

func (m *bert) square(b *builder, x onnx.Value, name string) onnx.Value {
	return b.linear(x, name, m.Width, m.Width)
}

func (m *bert) qkv(b *builder, x onnx.Value, i int) (q, k, v onnx.Value) {
	layer := m.layer(b, i)
	return m.square(b, x, layer+m.names.q), m.square(b, x, layer+m.names.k), m.square(b, x, layer+m.names.v)
}

func (m *bert) scale() float32 { return headScale(m.Width, m.Heads) }

func (m *bert) attend(b *builder, in documents, q, k, v onnx.Value) onnx.Value {
	return b.attend(in, q, k, v, "", m.Heads, m.Width, m.scale())
}

// merge adds the result of layer i's self-attention to x.
func (m *bert) merge(b *builder, x, attended onnx.Value, i int) onnx.Value {
	layer := m.layer(b, i)
	return m.addNorm(b, x, m.square(b, attended, layer+m.names.merge), layer+m.names.mergeNorm)
}

func (m *bert) feedForward(b *builder, x onnx.Value, i int) onnx.Value {
	layer := m.layer(b, i)
	h := b.activated(x, layer+m.names.widen, m.Width, m.Inner, m.Activation)
	return m.addNorm(b, x, b.linear(h, layer+m.names.narrow, m.Inner, m.Width), layer+m.names.finalNorm)
}

func (m *bert) addNorm(b *builder, x, y onnx.Value, name string) onnx.Value {
	return b.layerNorm(b.Op("Add", x, y), name, m.Width, m.Epsilon)
}

// predict applies the language-model head.
func (m *bert) predict(b *builder, x onnx.Value) onnx.Value {
	head, dense, norm := m.headNames()
	activation := m.Activation
	if m.kind == "roberta" {
		activation = "gelu" // whatever the layers use
	}
	x = b.layerNorm(b.activate(m.square(b, x, dense), activation), norm, m.Width, m.Epsilon)
	bias := b.weight(b.anyOf(head+"decoder.bias", head+"bias"), m.Vocab)
	return b.logits(x, b.anyOf(head+"decoder.weight", m.wordTable(b)), m.Width, m.Vocab, bias)
}
