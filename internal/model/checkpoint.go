package model

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"paperpipe/internal/hub"
	"paperpipe/internal/model/decode"
	"paperpipe/internal/model/network"
	"paperpipe/internal/model/safetensors"
	"paperpipe/internal/tokenizer"
)

const configFile = "config.json"

// pickledFiles are the names under which PyTorch's own format keeps weights: one file, or an index of shards.
var pickledFiles = []string{"pytorch_model.bin", "pytorch_model.bin.index.json"}

var errPickled = errors.New("its weights are only in pytorch_model.bin, a pickle, which this version does not read; " +
	"convert them in Python with AutoModelForSeq2SeqLM.from_pretrained(MODEL).save_pretrained(FOLDER), " +
	"save the tokenizer there too, and give --model that folder")

// checkpoint is a model's folder, read and checked. Its weights are still on disk.
type checkpoint struct {
	name      string
	config    []byte
	weights   *safetensors.Checkpoint
	network   *network.Seq2Seq
	tokenizer *tokenizer.Tokenizer
	settings  settings
	rules     decode.Rules
}

func loadCheckpoint(folder string, o Options) (*checkpoint, error) {
	c := &checkpoint{name: nameOf(folder)}
	config, err := readConfig(folder)
	if err != nil {
		return nil, err
	}
	c.config = config.text
	if c.weights, err = openWeights(folder); err != nil {
		return nil, err
	}
	if c.network, err = network.Build(c.config, c.weights); err != nil {
		return nil, err
	}
	if c.tokenizer, err = tokenizer.Load(folder); err != nil {
		return nil, err
	}
	generation, err := readGeneration(folder, config)
	if err != nil {
		return nil, err
	}
	own, known, err := readSettings(folder, c.name)
	if err != nil {
		return nil, err
	}
	if c.settings, err = own.resolve(o, generation.maxTokens(), c.network.Positions); err != nil {
		return nil, err
	}
	if c.rules, err = generation.rules(c.settings.MaxOutputTokens, c.network.Vocab); err != nil {
		return nil, err
	}
	if err := checkFit(c.tokenizer, c.network.Vocab, c.rules.End); err != nil {
		return nil, err
	}
	generation.logUnhonoured(o.Log)
	if !known {
		warnUntuned(o, c.name, config)
	}
	return c, nil
}

// nameOf returns what to call the model in an absolute folder.
func nameOf(folder string) string {
	if name, ok := hub.NameOf(folder); ok {
		return name
	}
	return filepath.Base(folder)
}

// config is a config.json. Its sizes are read by package network.
type config struct {
	ModelType     string   `json:"model_type"`
	Architectures []string `json:"architectures"`
	text          []byte
}

// readConfig reads the config of a model that can generate text, and refuses any other.
func readConfig(folder string) (*config, error) {
	text, err := readSmall(filepath.Join(folder, configFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, errors.New("the folder has no config.json; give --model the folder that save_pretrained wrote")
	} else if err != nil {
		return nil, err
	}
	c := &config{text: text}
	if err := unmarshal(text, c); err != nil {
		return nil, fmt.Errorf("%s: %w", configFile, err)
	}
	const instead = "use a BART or T5 generator such as " + suggested + ", or leave out --model"
	switch {
	case c.hasClass("ForTokenClassification"):
		return nil, errors.New("it is a tagger (token classification), which is not in this version; " + instead)
	case !network.Supported(c.ModelType):
		return nil, fmt.Errorf("its architecture, model_type %.40q, is not supported; %s", c.ModelType, instead)
	case len(c.Architectures) > 0 && !c.hasClass("ForConditionalGeneration", "WithLMHeadModel", "BartModel", "T5Model"):
		return nil, fmt.Errorf("its architecture, %.60s, does not generate text; %s", c.Architectures[0], instead)
	}
	return c, nil
}

func (c *config) hasClass(suffixes ...string) bool {
	return slices.ContainsFunc(c.Architectures, func(class string) bool {
		return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(class, suffix) })
	})
}

func openWeights(folder string) (*safetensors.Checkpoint, error) {
	weights, err := safetensors.Open(folder)
	if !errors.Is(err, safetensors.ErrNone) {
		return weights, err
	}
	for _, name := range pickledFiles {
		if _, err := os.Stat(filepath.Join(folder, name)); err == nil {
			return nil, errPickled
		}
	}
	return nil, fmt.Errorf("the folder has %w; copy the whole of what save_pretrained wrote", err)
}

// spareRows returns how many of its embeddings a model may have no token for.
// Tables are often padded to a multiple of up to 128, and large ones reserve more.
func spareRows(vocab int) int { return max(128, vocab/64) }

// checkFit refuses a tokenizer that was not made for weights with that many
// embeddings and those end tokens. It would give fluent nonsense.
func checkFit(t *tokenizer.Tokenizer, vocab int, end []int32) error {
	const advice = "put the tokenizer that the model was trained with in its folder"
	// Only control tokens may lie past the embeddings, as <mask> does in facebook/bart-large-cnn.
	tooLarge := false
	for id := vocab; id < t.Size() && !tooLarge; id++ {
		tooLarge = !isControl(t, int32(id))
	}
	if tooLarge || t.Size() < vocab-spareRows(vocab) {
		return fmt.Errorf("the tokenizer does not fit the weights: it has %d tokens and they have %d embeddings; %s",
			t.Size(), vocab, advice)
	}
	marks, _ := t.Wrap(nil, 0)
	if len(marks) > 0 && len(end) > 0 && !slices.Contains(end, marks[len(marks)-1]) && isControl(t, end[0]) {
		return fmt.Errorf("the tokenizer does not fit the weights: it ends a text with token %d and the model with %d; "+
			"%s, or correct eos_token_id",
			marks[len(marks)-1], end[0], advice)
	}
	return nil
}

// isControl reports whether a token is a mark such as </s>, which is no part of any text.
func isControl(t *tokenizer.Tokenizer, id int32) bool {
	ids := []int32{id}
	return t.Decode(ids, true) == "" && t.Decode(ids, false) != ""
}
