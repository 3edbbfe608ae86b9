package network

import (
	"encoding/json"
	"errors"
	"fmt"

	"paperpipe/internal/model/onnx"
)

const notBERT = "cannot be used so; bert and roberta can"

// bertPair is the EncoderDecoderModel of transformers, with BERT or RoBERTa in
// each half. The decoder is causal, and has cross-attention in every layer.
type bertPair struct {
	*bert   // the encoder
	decoder *bert
}

func (m *bertPair) UnmarshalJSON(config []byte) (err error) {
	var halves struct{ Encoder, Decoder json.RawMessage }
	if err := json.Unmarshal(config, &halves); err != nil {
		return err
	}
	if m.bert, err = parseHalf("encoder", halves.Encoder); err != nil {
		return err
	}
	m.decoder, err = parseHalf("decoder", halves.Decoder)
	return err
}

func parseHalf(name string, config []byte) (*bert, error) {
	if config == nil {
		return nil, fmt.Errorf("it lacks the key %q", name)
	}
	half, err := parse[*bert](config, notBERT)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	half.half = name + "."
	return half, nil
}

func (m *bertPair) validateDecoder() error {
	if err := m.decoder.validateSizes(); err != nil {
		return fmt.Errorf("decoder: %w", err)
	}
	if m.decoder.Vocab != m.Vocab {
		return errors.New("the encoder and the decoder have different vocabularies, and a model has one tokenizer")
	}
	return nil
}

func (m *bertPair) shape() Shape {
	s := m.decoder.cacheShape()
	s.Positions = min(s.Positions, m.limits().Positions)
	return s
}

func (m *bertPair) crossParts(b *builder, x onnx.Value) (parts []onnx.Value) {
	d := m.decoder
	if m.Width != d.Width {
		x = b.linear(x, "enc_to_dec_proj", m.Width, d.Width)
	}
	for i := range d.Layers {
		name := d.layer(b, i) + "crossattention.self."
		parts = append(parts, d.square(b, x, name+"key"), d.square(b, x, name+"value"))
	}
	return parts
}

func (m *bertPair) decode(b *builder, s *step) onnx.Value {
	d := m.decoder
	x := d.embed(b, s.tokens, b.cast(s.own.ends, onnx.Int64), 0)
	for i := range d.Layers {
		q, k, v := d.qkv(b, x, i)
		x = d.merge(b, x, s.attendSelf(i, q, k, v, "", d.scale()), i)
		name := d.layer(b, i) + "crossattention."
		attended := s.attendSource(i, d.square(b, x, name+"self.query"), d.scale())
		x = d.addNorm(b, x, d.square(b, attended, name+"output.dense"), name+"output.LayerNorm")
		x = d.feedForward(b, x, i)
	}
	return d.predict(b, x)
}
