package model

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"paperpipe/internal/model/prompt"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/internal/tokenizer"
)

const settingsFile = "pipeline.json"

// SettingsVersion is the newest version of pipeline.json that this build reads.
const SettingsVersion = 2

// The families of models, as pipeline.json names them.
const (
	familySeq2Seq = "seq2seq" // an encoder, and a decoder that writes
	familyTagger  = "tagger"  // an encoder that marks phrases in the text
	familyMasked  = "masked"  // an encoder that writes by filling in one mask after another
	familyCopy    = "copy"    // a generator of whole words, which it can copy from the paper
)

var families = []string{familySeq2Seq, familyTagger, familyMasked, familyCopy}

// Defaults, for a model that says nothing. The lengths are those of the SciBART paper.
const (
	defaultPrompt       = "{title} {abstract}"
	defaultSeparator    = ";"
	defaultInputTokens  = 1024
	defaultOutputTokens = 128
	maskedInputTokens   = 464
	maskedOutputTokens  = 48
	windowTokens        = 512
)

// settings is a pipeline.json: how a model was taught to read papers and to
// write phrases. A zero field takes its default.
type settings struct {
	Version         int    `json:"version"`
	Prompt          string `json:"prompt"`
	Normalise       string `json:"normalise"`
	Separator       string `json:"separator"`
	MaxInputTokens  int    `json:"max_input_tokens"`
	MaxOutputTokens int    `json:"max_output_tokens"`
	// The keys of version 2 are left out when empty, so that older models keep their digests.
	Family   string                     `json:"family,omitempty"`
	Training map[string]json.RawMessage `json:"training,omitempty"` // the trainer's record, of no use here
}

var settingsKeys = []string{"version", "prompt", "normalise", "separator", "max_input_tokens", "max_output_tokens", "family", "training"}

// readSettings returns the settings in folder, else the preset for name, and whether there was either.
func readSettings(folder, name string) (s settings, known bool, err error) {
	data, err := readSmall(filepath.Join(folder, settingsFile))
	if errors.Is(err, fs.ErrNotExist) {
		s, known = presets[strings.ToLower(name)]
		return s, known, nil
	} else if err != nil {
		return s, false, err
	}
	if s, err = parseSettings(data); err != nil {
		return s, false, fmt.Errorf("%s: %w", settingsFile, err)
	}
	return s, true, nil
}

func parseSettings(data []byte) (settings, error) {
	// The version is read alone, since a newer file may differ in any other key.
	var header struct {
		Version int `json:"version"`
	}
	if err := unmarshal(data, &header); err != nil {
		return settings{}, err
	}
	if header.Version > SettingsVersion {
		return settings{}, fmt.Errorf("it has version %d, and this build reads up to %d; upgrade pipeline", header.Version, SettingsVersion)
	}
	var fields map[string]json.RawMessage
	var s settings
	if err := cmp.Or(unmarshal(data, &fields), unmarshal(data, &s)); err != nil {
		return settings{}, err
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if !slices.Contains(settingsKeys, key) {
			return settings{}, fmt.Errorf("unknown key %.40q; the keys are %s", key, strings.Join(settingsKeys, ", "))
		}
	}
	return s, s.validate()
}

func (s settings) validate() error {
	if s.Version < 0 {
		return fmt.Errorf("version is %d; write %d", s.Version, SettingsVersion)
	}
	if s.Family != "" && !slices.Contains(families, s.Family) {
		return fmt.Errorf("family %.40q is unknown; the families are %s", s.Family, strings.Join(families, ", "))
	}
	if err := prompt.Check(cmp.Or(s.Prompt, defaultPrompt)); err != nil {
		return fmt.Errorf("prompt: %w", err)
	}
	if _, err := s.normaliser(); err != nil {
		return fmt.Errorf("normalise: %w", err)
	}
	return cmp.Or(checkLength("max_input_tokens", s.MaxInputTokens), checkLength("max_output_tokens", s.MaxOutputTokens))
}

func (s settings) normaliser() (normalise.Normaliser, error) {
	return normalise.ByName(cmp.Or(s.Normalise, normalise.None.Name()))
}

func newPrompter(t *tokenizer.Tokenizer, s settings, vocab int) (*prompt.Prompter, error) {
	normaliser, err := s.normaliser()
	if err != nil {
		return nil, err
	}
	return prompt.New(t, prompt.Settings{Template: s.Prompt, Normaliser: normaliser, MaxTokens: s.MaxInputTokens, Vocab: vocab})
}

// resolve returns the settings in force. Options come first, then s, then the
// output length of the checkpoint's generation settings, then the defaults.
func (s settings) resolve(o Options, checkpointTokens, positions int) (settings, error) {
	s = settings{
		Prompt:    cmp.Or(o.Prompt, s.Prompt, defaultPrompt),
		Normalise: cmp.Or(s.Normalise, normalise.None.Name()),
		// Phrases are trimmed anyway, and an output may end in " ;" with no space after it.
		Separator:       cmp.Or(strings.Trim(s.Separator, " "), s.Separator, defaultSeparator),
		MaxInputTokens:  cmp.Or(s.MaxInputTokens, min(defaultInputTokens, positions)),
		MaxOutputTokens: cmp.Or(o.MaxOutputTokens, s.MaxOutputTokens, min(cmp.Or(checkpointTokens, defaultOutputTokens), positions)),
	}
	if s.MaxInputTokens > positions {
		return s, fmt.Errorf("it reads at most %d tokens, not %d; lower max_input_tokens in %s", positions, s.MaxInputTokens, settingsFile)
	}
	if s.MaxOutputTokens > positions {
		return s, fmt.Errorf("it writes at most %d tokens, not %d; lower --max-output-tokens", positions, s.MaxOutputTokens)
	}
	return s, nil
}

// resolveMasked is resolve for a masked model, whose input and output share its positions.
func (s settings) resolveMasked(o Options, positions int) (settings, error) {
	s.MaxOutputTokens = cmp.Or(o.MaxOutputTokens, s.MaxOutputTokens, min(maskedOutputTokens, positions/2))
	s.MaxInputTokens = cmp.Or(s.MaxInputTokens, max(1, min(maskedInputTokens, positions-s.MaxOutputTokens)))
	if s.MaxInputTokens+s.MaxOutputTokens > positions {
		return s, fmt.Errorf("its input and output share %d tokens, too few for %d and %d; lower --max-output-tokens, or max_input_tokens in %s",
			positions, s.MaxInputTokens, s.MaxOutputTokens, settingsFile)
	}
	return s.resolve(o, 0, positions)
}

// resolveReader is resolve for a model that writes nothing. Its input is a window.
func (s settings) resolveReader(positions int) (settings, error) {
	s = settings{Normalise: s.Normalise, MaxInputTokens: cmp.Or(s.MaxInputTokens, min(windowTokens, positions))}
	return s.resolve(Options{}, 0, positions)
}
