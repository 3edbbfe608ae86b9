// Package copier describes the generators that learn from scratch and copy words
// from the paper. Training writes the description, and serving reads it.
package copier

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"paperpipe/internal/model/words"
)

// The architectures, which are the model_type of a config.json.
const (
	CatSeq      = "catseq"
	ExHiRD      = "exhird"
	Transformer = "copy-transformer"
	SetTrans    = "settrans"
)

// Architectures lists them all.
var Architectures = []string{CatSeq, ExHiRD, Transformer, SetTrans}

const (
	// Version numbers the config, the weights' names and what the layers compute.
	Version = 1
	// MaxPhrases bounds the phrases of an ExHiRD or a SetTrans, the words of each, and the window of exclusion.
	MaxPhrases = 128
)

// Config is a config.json. Its sizes are those of the recipe's settings of the same names.
type Config struct {
	Version      int    `json:"format_version"`
	Architecture string `json:"model_type"`
	Vocab        int    `json:"vocab_size"`
	Words        string `json:"words_digest"` // of the vocabulary that the weights are for

	Embedding     int `json:"embedding"`
	Width         int `json:"width"`
	EncoderLayers int `json:"encoder_layers"`
	DecoderLayers int `json:"decoder_layers"`
	Heads         int `json:"heads"`
	FeedForward   int `json:"feed_forward"`

	MaxPhrases      int `json:"max_phrases"`
	MaxPhraseWords  int `json:"max_phrase_words"`
	ExclusionWindow int `json:"exclusion_window"`
}

// Is reports whether a model_type is one of Architectures.
func Is(modelType string) bool { return slices.Contains(Architectures, modelType) }

// Recurrent tells the GRUs from the Transformers.
func (c Config) Recurrent() bool { return c.Architecture == CatSeq || c.Architecture == ExHiRD }

// ParseConfig reads and checks a config.json.
func ParseConfig(text []byte) (c Config, err error) {
	switch err = json.Unmarshal(text, &c); {
	case c.Version > Version:
		err = fmt.Errorf("it has format version %d and this build reads up to %d; upgrade pipeline", c.Version, Version)
	case err != nil:
	case c.Version < 1 || !Is(c.Architecture):
		err = errors.New("it is not one that `pipeline run train` wrote")
	default:
		err = cmp.Or(within("vocab_size", c.Vocab, int(words.First), int(words.First)+words.MaxWords), c.Validate())
	}
	if err != nil {
		return c, fmt.Errorf("config.json: %w", err)
	}
	return c, nil
}

// Validate checks the sizes that a recipe gives.
func (c Config) Validate() error {
	err := cmp.Or(within("embedding", c.Embedding, 8, 1<<15), within("width", c.Width, 8, 1<<15), within("encoder_layers", c.EncoderLayers, 1, 256))
	if c.Architecture == ExHiRD || c.Architecture == SetTrans {
		err = cmp.Or(err, within("max_phrases", c.MaxPhrases, 1, MaxPhrases), within("max_phrase_words", c.MaxPhraseWords, 1, MaxPhrases))
	}
	switch {
	case err != nil:
		return err
	case c.Width%2 != 0:
		return errors.New("width must be even")
	case c.Architecture == SetTrans && c.MaxPhrases%2 != 0:
		return errors.New("max_phrases must be even, since half of the codes are for present phrases")
	case c.Recurrent() && c.DecoderLayers != 1:
		return fmt.Errorf("decoder_layers must be 1 for %s", c.Architecture)
	case c.Recurrent():
		return within("exclusion_window", c.ExclusionWindow, 0, MaxPhrases)
	case c.Heads < 1 || c.Width%c.Heads != 0:
		return errors.New("width must be a multiple of heads")
	}
	return cmp.Or(within("decoder_layers", c.DecoderLayers, 1, 256), within("feed_forward", c.FeedForward, 8, 1<<17))
}

func within(name string, value, least, most int) error {
	if value < least || value > most {
		return fmt.Errorf("%s is %d; it must be from %d to %d", name, value, least, most)
	}
	return nil
}
