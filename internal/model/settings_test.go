package model

import (
	"slices"
	"testing"

	"paperpipe/internal/model/network"
	"paperpipe/internal/model/safetensors"
	"paperpipe/paper"
)

var badSettings = map[string]string{
	`{"version": 3, "prompt": ["new", "form"]}`: "upgrade pipeline",
	`{"version": -1}`:             "version is -1",
	`{"Prompt": "{title}"}`:       `unknown key "Prompt"`,
	`{"prompt": "{text}"}`:        "prompt: {text} is unknown",
	`{"normalise": "lower"}`:      "normalise:",
	`{"max_input_tokens": "512"}`: `"max_input_tokens" cannot be a JSON string`,
	`{"max_output_tokens": 5000}`: "from 1 to 4096",
	"{\n\"version\": 1,\n}":       "line 3",
	`{"family": "ranker"}`:        "family \"ranker\" is unknown",
	`{"training": 3}`:             `"training" cannot be a JSON number`,
	`[]`:                          "must hold a JSON object",
}

func TestBadSettings(t *testing.T) {
	for text, want := range badSettings {
		_, err := parseSettings([]byte(text))
		wantError(t, err, want)
	}
}

func TestWhichOutputLimitWins(t *testing.T) {
	for _, c := range []struct {
		option               int
		settings, generation string
		want                 int
	}{
		{7, `{"max_output_tokens": 8}`, `{"bos_token_id": 0, "max_new_tokens": 9}`, 7},
		{0, "\uFEFF{\"max_output_tokens\": 8}\r\n", `{"bos_token_id": 0, "max_new_tokens": 9}`, 8},
		{0, "", `{"bos_token_id": 0, "max_new_tokens": 9, "max_length": 11}`, 9},
		{0, "", `{"bos_token_id": 0, "max_length": 11}`, 10},
		{0, "", `{"bos_token_id": 0, "max_length": 9999}`, 512},
		{0, "", `{"bos_token_id": 0, "max_length": 20}`, defaultOutputTokens},
		{0, "", `{"bos_token_id": 0, "max_length": null}`, defaultOutputTokens},
		{0, "", "", 24}, // config.json counts only now
	} {
		m := newToy()
		m.files[settingsFile], m.files[generationFile] = c.settings, c.generation
		loaded, err := loadCheckpoint(m.save(t), Options{MaxOutputTokens: c.option}.withDefaults())
		must(t, err)
		if got := loaded.rules.MaxTokens; got != c.want {
			t.Errorf("%+v: the limit is %d", c, got)
		}
	}
}

// FuzzSettings reads one text as each of pipeline.json, generation_config.json and config.json.
func FuzzSettings(f *testing.F) {
	m := newToy()
	weights, err := safetensors.Open(m.save(f))
	must(f, err)
	tok := toyTokenizer(f)
	for text := range badSettings {
		f.Add(text)
	}
	f.Add(toJSON(f, m.config))
	f.Add(`{"model_type": "roberta", "architectures": ["RobertaForTokenClassification"], "id2label": {"0": "O", "1": "B", "2": "I"}}`)
	f.Add(`{"model_type": "encoder-decoder", "encoder": {"model_type": "bert"}, "decoder": {"model_type": "roberta", "vocab_size": 30522}}`)
	f.Add(`{"model_type": "distilbert", "dim": 8, "n_heads": 2, "n_layers": null}`)
	f.Add(`{"model_type": "t5", "num_layers": 1, "relative_attention_num_buckets": 8, "relative_attention_max_distance": 5, "feed_forward_proj": "gated-gelu"}`)
	f.Add(`{"version": 1, "prompt": "k: {title}<s> {abstract}:", "normalise": "kp20k", "separator": " ; ", "max_input_tokens": 20}`)
	f.Add(`{"bos_token_id": 0, "eos_token_id": [2, 3], "forced_eos_token_id": 2, "bad_words_ids": [[4, 5]], "min_new_tokens": 2,
		"sequence_bias": [[[6], 1.5]], "exponential_decay_length_penalty": [1, 1.5], "max_length": 30}`)

	f.Fuzz(func(t *testing.T, text string) {
		if s, err := parseSettings([]byte(text)); err == nil {
			s, err = s.resolve(Options{}, 0, network.MaxTokens)
			must(t, err)
			if p, err := newPrompter(tok, s, tok.Size()); err == nil {
				ids, _, err := p.Encode(&paper.Paper{Title: "A <s> title", Abstract: text})
				if err != nil || len(ids) > s.MaxInputTokens {
					t.Fatalf("%d ids for a limit of %d: %v", len(ids), s.MaxInputTokens, err)
				}
			}
		}
		var g generation
		if unmarshal([]byte(text), &g) == nil {
			if r, err := g.rules(defaultOutputTokens, 10); g.maxTokens() < 0 || err == nil && (r.Start < 0 || r.Start >= 10) {
				t.Fatalf("accepted %+v", r)
			}
		}
		if l, err := (&config{text: []byte(text)}).labels(); err == nil && !slices.Equal(slices.Sorted(slices.Values(l[:])), []int{0, 1, 2}) {
			t.Fatalf("accepted the labels %v", l)
		}
		target := &network.Target{Precision: network.Int8}
		if _, err := network.BuildMasked([]byte(text), weights, target); err == nil {
			t.Fatal("took BART's weights for a masked model's")
		}
		if net, err := network.BuildReader([]byte(text), weights, target, 0); err == nil && net.Vocab != tok.Size() {
			t.Fatalf("accepted an encoder's vocabulary of %d", net.Vocab)
		}
		if net, err := network.Build([]byte(text), weights, target); err == nil && net.Vocab != tok.Size() {
			t.Fatalf("accepted a vocabulary of %d", net.Vocab)
		}
	})
}

// A changed digest would make --backfill redo every paper.
func TestVersion1KeepsItsDigest(t *testing.T) {
	for _, text := range []string{
		`{"version": 1, "prompt": "{title} [sep] {abstract}", "normalise": "kp20k"}`,
		`{"version": 2, "prompt": "{title} [sep] {abstract}", "normalise": "kp20k", "family": "seq2seq", "training": {"steps": [1]}}`,
	} {
		m := newToy()
		m.files[settingsFile] = text
		if got, want := openRows(t, m.save(t), Options{}, 1).Name(), "toy@7dc5c628380a"; got != want {
			t.Errorf("%s: the name is %s, want %s", text, got, want)
		}
	}
}
