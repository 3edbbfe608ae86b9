package network

import "encoding/json"

// distilBERT is BERT without token types, and with other names for everything.
type distilBERT struct{ *bert }

var distilNames = layerNames{
	"transformer.layer", "attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin",
	"sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm",
}

func newDistilBERT() encoder {
	m := bertDefaults("distilbert", 30522, 0)
	m.Layers, m.names = 6, &distilNames
	return &distilBERT{m}
}

func (m *distilBERT) UnmarshalJSON(config []byte) error {
	return json.Unmarshal(config, &struct {
		Vocab      *int    `json:"vocab_size"`
		Positions  *int    `json:"max_position_embeddings"`
		Width      *int    `json:"dim"`
		Layers     *int    `json:"n_layers"`
		Heads      *int    `json:"n_heads"`
		Inner      *int    `json:"hidden_dim"`
		Activation *string `json:"activation"`
	}{&m.Vocab, &m.Positions, &m.Width, &m.Layers, &m.Heads, &m.Inner, &m.Activation})
}
