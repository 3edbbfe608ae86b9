package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"slices"

	"paperpipe/internal/model/decode"
)

const generationFile = "generation_config.json"

// libraryMaxLength is the max_length that transformers used to write into
// every config. It says nothing about the model, and would cut most outputs.
const libraryMaxLength = 20

// generation holds a checkpoint's generation settings, as transformers spells them.
type generation struct {
	file string

	Start     *int32    `json:"decoder_start_token_id"`
	BOS       *int32    `json:"bos_token_id"`
	EOS       tokenList `json:"eos_token_id"`
	ForcedBOS tokenList `json:"forced_bos_token_id"`
	ForcedEOS tokenList `json:"forced_eos_token_id"`
	ForceBOS  bool      `json:"force_bos_token_to_be_generated"`

	// The older two lengths count the start token.
	MaxLength    int32  `json:"max_length"`
	MinLength    int32  `json:"min_length"`
	MaxNewTokens int32  `json:"max_new_tokens"`
	MinNewTokens *int32 `json:"min_new_tokens"`

	Suppress          []int32        `json:"suppress_tokens"`
	SuppressFirst     []int32        `json:"begin_suppress_tokens"`
	BadWords          [][]int32      `json:"bad_words_ids"`
	Biases            []sequenceBias `json:"sequence_bias"`
	RepetitionPenalty float32        `json:"repetition_penalty"`
	SourcePenalty     float32        `json:"encoder_repetition_penalty"`
	NoRepeat          int32          `json:"no_repeat_ngram_size"`
	NoSourceRepeat    int32          `json:"encoder_no_repeat_ngram_size"`
	Decay             *[2]float64    `json:"exponential_decay_length_penalty"`

	// These cannot be honoured.
	Beams        int      `json:"num_beams"`
	Sample       bool     `json:"do_sample"`
	PenaltyAlpha float64  `json:"penalty_alpha"`
	Guidance     *float64 `json:"guidance_scale"`
	MaxTime      any      `json:"max_time"`
	StopStrings  any      `json:"stop_strings"`
	ForceWords   any      `json:"force_words_ids"`
	ForcedIDs    any      `json:"forced_decoder_ids"`
	DoLa         any      `json:"dola_layers"`
	Watermark    any      `json:"watermarking_config"`
}

// tokenList is in JSON null, an id, or a list of ids.
type tokenList []int32

func (l *tokenList) UnmarshalJSON(data []byte) error {
	if data[0] != '[' && data[0] != 'n' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	*l = nil
	return json.Unmarshal(data, (*[]int32)(l))
}

// sequenceBias is in JSON a pair of a list of ids and a number.
type sequenceBias decode.Bias

func (b *sequenceBias) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[2]any{&b.Tokens, &b.Value})
}

// readGeneration reads generation_config.json or, only when there is none, the settings in config.json.
func readGeneration(folder string, c *config) (*generation, error) {
	g := &generation{file: generationFile}
	data, err := readSmall(filepath.Join(folder, generationFile))
	if errors.Is(err, fs.ErrNotExist) {
		g, data = configDefaults(c.ModelType), c.text
	} else if err != nil {
		return nil, err
	}
	if err := unmarshal(data, g); err != nil {
		return nil, fmt.Errorf("%s: %w", g.file, err)
	}
	return g, nil
}

// configDefaults returns what transformers assumes for keys that a config.json leaves out.
func configDefaults(modelType string) *generation {
	switch modelType {
	case "bart":
		return &generation{file: configFile, Start: new(int32(2)), BOS: new(int32(0)), EOS: tokenList{2}, ForcedEOS: tokenList{2}}
	case "t5":
		return &generation{file: configFile, Start: new(int32(0)), EOS: tokenList{1}}
	}
	return &generation{file: configFile}
}

// maxTokens returns the checkpoint's limit on its output, or 0.
func (g *generation) maxTokens() int {
	switch {
	case g.MaxNewTokens > 0:
		return int(g.MaxNewTokens)
	case g.MaxLength > 1 && g.MaxLength != libraryMaxLength:
		return int(g.MaxLength - 1)
	}
	return 0
}

// rules translates the settings, for outputs of at most maxTokens from a vocabulary of that size.
func (g *generation) rules(maxTokens, vocab int) (decode.Rules, error) {
	start := cmp.Or(g.Start, g.BOS)
	if start == nil {
		return decode.Rules{}, fmt.Errorf("%s lacks decoder_start_token_id; add it (2 for BART, 0 for T5, the id of [CLS] for BERT)", g.file)
	}
	r := decode.Rules{
		Start: *start, End: g.EOS, MaxTokens: maxTokens, MinTokens: max(0, int(g.MinLength)-1),
		ForcedFirst: lowest(g.ForcedBOS), ForcedLast: lowest(g.ForcedEOS),
		Suppress: g.Suppress, SuppressFirst: g.SuppressFirst, BadWords: g.BadWords,
		RepetitionPenalty: g.RepetitionPenalty, SourcePenalty: g.SourcePenalty,
		NoRepeat: int(g.NoRepeat), NoSourceRepeat: int(g.NoSourceRepeat),
	}
	if g.MinNewTokens != nil {
		r.MinTokens = int(*g.MinNewTokens)
	}
	if g.ForceBOS && g.BOS != nil {
		r.ForcedFirst = []int32{*g.BOS}
	}
	if g.Decay != nil {
		r.DecayStart, r.DecayFactor = int(g.Decay[0]), g.Decay[1]
	}
	for _, bias := range g.Biases {
		r.Biases = append(r.Biases, decode.Bias(bias))
	}
	if err := r.Validate(vocab); err != nil {
		return r, fmt.Errorf("%s: %w; correct the file, or take it from the same checkpoint as the weights", g.file, err)
	}
	return r, nil
}

// lowest returns the token that wins when several are forced.
func lowest(tokens []int32) []int32 {
	if len(tokens) == 0 {
		return nil
	}
	return []int32{slices.Min(tokens)}
}

func (g *generation) logUnhonoured(log *slog.Logger) {
	var ignored []string
	for name, set := range map[string]bool{
		"num_beams":           g.Beams > 1,
		"do_sample":           g.Sample,
		"penalty_alpha":       g.PenaltyAlpha > 0,
		"guidance_scale":      g.Guidance != nil && *g.Guidance != 1,
		"max_time":            g.MaxTime != nil,
		"stop_strings":        g.StopStrings != nil,
		"force_words_ids":     g.ForceWords != nil,
		"forced_decoder_ids":  g.ForcedIDs != nil,
		"dola_layers":         g.DoLa != nil,
		"watermarking_config": g.Watermark != nil,
	} {
		if set {
			ignored = append(ignored, name)
		}
	}
	if len(ignored) > 0 {
		slices.Sort(ignored)
		log.Warn("decoding is greedy, so some of the model's generation settings are not honoured", "file", g.file, "settings", ignored)
	}
}
