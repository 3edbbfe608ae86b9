package model

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"path/filepath"
	"strings"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/copying"
	"paperpipe/internal/model/network"
	"paperpipe/internal/model/prompt"
	"paperpipe/internal/model/words"
	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

var errNoExclusion = errors.New("--exclusion-window is for ExHiRD, and this is another kind of model")

// loadCopier reads a generator that copies words. Its weights are open already.
func (c *checkpoint) loadCopier(o Options) error {
	config, err := copier.ParseConfig(c.config.text)
	if err != nil {
		return err
	}
	if o.ExclusionWindow != nil {
		if config.Architecture != copier.ExHiRD {
			return errNoExclusion
		}
		config.ExclusionWindow = *o.ExclusionWindow
	}
	if !c.known {
		return fmt.Errorf("the folder has no %s; copy the whole of what `pipeline run train` wrote", settingsFile)
	}
	c.words, err = words.Load(filepath.Join(c.folder, words.File))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("the folder has no %s; copy the whole of what `pipeline run train` wrote", words.File)
	case err != nil:
		return err
	case c.words.Size() != config.Vocab || c.words.Digest() != config.Words:
		return fmt.Errorf("%s is not the vocabulary that %s names; take both files from one checkpoint", words.File, configFile)
	}
	if c.settings, err = c.settings.resolve(o, 0, network.MaxTokens); err != nil {
		return err
	}
	if c.target.Precision == network.FP16 {
		return errors.New("a generator that copies words has no fp16 graphs; use --precision fp32")
	}
	c.target.Resident = false // on a GPU too, its tensors are the host's
	c.copier, err = network.BuildCopier(config, c.weights, c.target)
	return err
}

// wordWriter is a model that writes whole words, its own or the paper's.
type wordWriter struct {
	vocabulary *words.Vocabulary
	prompter   *prompt.Words
	decoder    *copying.Decoder
	separator  string
}

func newWordWriter(c *checkpoint, o Options) (*wordWriter, error) {
	w := &wordWriter{vocabulary: c.words, separator: " " + c.settings.Separator + " "}
	normaliser, err := c.settings.normaliser()
	if err != nil {
		return nil, err
	}
	if w.prompter, err = prompt.NewWords(prompt.Settings{Template: c.settings.Prompt, Normaliser: normaliser, MaxTokens: c.settings.MaxInputTokens}); err != nil {
		return nil, err
	}
	w.decoder, err = copying.New(c.copier, c.settings.MaxOutputTokens, o.decoding())
	return w, err
}

func (w *wordWriter) generate(ctx context.Context, papers []paper.Paper) ([]Output, error) {
	outputs, sources, ids := make([]Output, len(papers)), make([]*words.Source, len(papers)), make([][]int32, len(papers))
	for i := range papers {
		text, cut := w.prompter.Split(&papers[i])
		sources[i] = w.vocabulary.Read(text)
		outputs[i].InputCut, ids[i] = cut, sources[i].IDs
	}
	results, err := w.decoder.Decode(ctx, ids)
	if err != nil {
		return nil, err
	}
	for i, result := range results {
		var raw []string
		for n, written := range append(result.Phrases, result.Unfinished...) {
			candidate := spellWords(sources[i], written)
			if raw = append(raw, candidate.Text); n < len(result.Phrases) {
				outputs[i].Phrases = append(outputs[i].Phrases, candidate)
			}
		}
		outputs[i].Raw, outputs[i].Truncated = strings.Join(raw, w.separator), result.Truncated
	}
	return outputs, nil
}

// spellWords scores a phrase by the geometric mean of its words' probabilities.
func spellWords(source *words.Source, written []copying.Word) phrase.Candidate {
	spelled, sum := make([]string, len(written)), 0.0
	for i, word := range written {
		spelled[i], sum = source.Word(word.ID), sum+math.Log(float64(word.Probability))
	}
	return phrase.Candidate{Text: strings.Join(spelled, " "), Score: min(1, math.Exp(sum/float64(len(written))))}
}

func (w *wordWriter) close() error { return w.decoder.Close() }
