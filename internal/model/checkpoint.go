package model

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/crf"
	"paperpipe/internal/model/decode"
	"paperpipe/internal/model/hub"
	"paperpipe/internal/model/network"
	"paperpipe/internal/model/pickled"
	"paperpipe/internal/model/safetensors"
	"paperpipe/internal/model/words"
	"paperpipe/internal/tokenizer"
)

// formats lists the forms that weights come in, the preferred one first.
var formats = []safetensors.Format{safetensors.Safetensors, pickled.Format}

// checkpoint is a model's folder, read and checked. Its weights are still on disk.
type checkpoint struct {
	name, folder string
	config       *config
	settings     settings
	known        bool // whether it has a pipeline.json or a preset
	weights      *safetensors.Checkpoint
	tokenizer    *tokenizer.Tokenizer
	target       *network.Target

	// A model that writes has these.
	network *network.Seq2Seq
	rules   decode.Rules

	// One that copies has these, and no tokenizer.
	copier *network.Copier
	words  *words.Vocabulary

	// A tagger has these, and an encoder the first.
	reader     *network.Reader
	labels     labels
	chain      crf.Chain
	chainFiles []string
}

// describe reads what a model says of itself.
func describe(folder string) (c *checkpoint, err error) {
	c = &checkpoint{name: nameOf(folder), folder: folder}
	if c.config, err = readConfig(folder); err != nil {
		return nil, err
	}
	c.settings, c.known, err = readSettings(folder, c.name)
	return c, err
}

// loadCheckpoint reads a model that gives keyphrases.
func loadCheckpoint(folder string, o Options) (*checkpoint, error) {
	c, err := describe(folder)
	if err != nil {
		return nil, err
	}
	family, err := c.config.family(c.settings.Family)
	if err != nil {
		return nil, err
	}
	c.target = o.target()
	if err := c.openFiles(); err != nil {
		return nil, err
	}
	if family == familyCopy {
		return c, c.loadCopier(o)
	} else if o.ExclusionWindow != nil {
		return nil, errNoExclusion
	}
	switch family {
	case familyTagger:
		return c, c.loadTagger(o)
	case familyMasked:
		return c, c.loadMasked(o)
	}
	return c, c.loadSeq2Seq(o)
}

// loadEncoder reads a model for its encoder alone.
func loadEncoder(folder string, o Options) (*checkpoint, error) {
	c, err := describe(folder)
	if err != nil {
		return nil, err
	}
	c.target = o.target()
	if err := c.openFiles(); err != nil {
		return nil, err
	}
	return c, c.loadReader(0)
}

func (c *checkpoint) openFiles() (err error) {
	for _, format := range formats {
		if c.weights, err = format.Open(c.folder); !errors.Is(err, safetensors.ErrNone) {
			break
		}
	}
	if errors.Is(err, safetensors.ErrNone) {
		return fmt.Errorf("the folder has %w and no %s; copy the whole of what save_pretrained wrote", err, pickled.Format.Single)
	} else if err != nil || copier.Is(c.config.ModelType) {
		return err
	}
	c.tokenizer, err = tokenizer.Load(c.folder)
	return err
}

func (c *checkpoint) loadSeq2Seq(o Options) (err error) {
	if c.network, err = network.Build(c.config.text, c.weights, c.target); err != nil {
		return err
	}
	generation, err := readGeneration(c.folder, c.config)
	if err != nil {
		return err
	}
	if c.settings, err = c.settings.resolve(o, generation.maxTokens(), c.network.Positions); err != nil {
		return err
	}
	if c.rules, err = generation.rules(c.settings.MaxOutputTokens, c.network.Vocab); err != nil {
		return err
	}
	if err := checkFit(c.tokenizer, c.network.Vocab, c.rules.End); err != nil {
		return err
	}
	generation.logUnhonoured(o.Log)
	if !c.known {
		warnUntuned(o, c.name, c.config)
	}
	return nil
}

func (c *checkpoint) loadMasked(o Options) (err error) {
	if c.network, err = network.BuildMasked(c.config.text, c.weights, c.target); err != nil {
		return err
	}
	if c.settings, err = c.settings.resolveMasked(o, c.network.Positions); err != nil {
		return err
	}
	mask, ok := c.tokenizer.ID("[MASK]")
	if !ok {
		mask, ok = c.tokenizer.ID("<mask>")
	}
	marks, _ := c.tokenizer.Wrap(nil, 0)
	if !ok || len(marks) == 0 {
		return errors.New("a masked model's tokenizer needs an end mark, and [MASK] or <mask>; put the one it was trained with in its folder")
	}
	c.rules = decode.Rules{Start: mask, End: marks[len(marks)-1:], MaxTokens: c.settings.MaxOutputTokens}
	return cmp.Or(checkFit(c.tokenizer, c.network.Vocab, nil), c.rules.Validate(c.network.Vocab))
}

func (c *checkpoint) loadTagger(o Options) (err error) {
	if o.Prompt != "" || o.MaxOutputTokens != 0 {
		return errTaggerOptions
	}
	if c.labels, err = c.config.labels(); err != nil {
		return err
	}
	if c.chain, c.chainFiles, err = readChain(c.folder, c.labels); err != nil {
		return err
	}
	return c.loadReader(crf.Tags)
}

func (c *checkpoint) loadReader(labels int) (err error) {
	if c.reader, err = network.BuildReader(c.config.text, c.weights, c.target, labels); err != nil {
		return err
	}
	if c.settings, err = c.settings.resolveReader(c.reader.Positions); err != nil {
		return err
	}
	return checkFit(c.tokenizer, c.reader.Vocab, nil)
}

// nameOf returns what to call the model in an absolute folder.
func nameOf(folder string) string {
	if name, ok := hub.NameOf(folder); ok {
		return name
	}
	return filepath.Base(folder)
}
