// Package keyphrase runs any model that `pipeline run keyphrase` can, as a stage
// of a pipeline of your own. It is apart from package stages because it needs cgo.
package keyphrase

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"paperpipe/internal/extract"
	"paperpipe/internal/model"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/thesaurus"
	"paperpipe/paper"
)

// Model is an open model with its cut-off. It is safe for concurrent use.
type Model struct {
	predictor predictor
	cut       cutOff
	thesaurus *thesaurus.Thesaurus // nil without Options.Vocabulary
	name      string
	language  string // see Options
}

// Concept is an entry of Options.Vocabulary that a paper is about.
type Concept struct {
	ID    string
	Label string  // the preferred one
	Score float64 // from 0 to 1
}

// Result is what a model gives one paper.
type Result struct {
	Paper      paper.Paper
	Keyphrases []paper.Keyphrase // the best first
	Concepts   []Concept         // the best first; nil without Options.Vocabulary

	// UnsupportedLanguage says that the model does not read the paper's language, so it has no phrases or concepts.
	UnsupportedLanguage bool

	Generated      bool // the model writes text, which is in RawOutput
	RawOutput      string
	Truncated      bool // that text reached the limit on output tokens
	InputTruncated bool // the model read only the start of the paper
}

// Batch has a result for each paper of a paper.Batch, in order, and that batch's rejects.
type Batch struct {
	Results []Result
	Rejects []paper.Reject
}

// Names lists the models that Options.Model knows by name, the default first.
func Names() []string { return append(extract.Names(), extract.EmbedderNames()...) }

// Open loads a model, downloading it if need be. The caller must Close it.
func Open(ctx context.Context, o Options) (*Model, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	o = o.withDefaults()
	m := Model{language: o.Language}
	var excluded thesaurus.StopList
	var err error
	if o.Vocabulary != "" {
		if m.thesaurus, err = thesaurus.Load(o.Vocabulary); err != nil {
			return nil, wrongPath(fmt.Errorf("--vocabulary: %w", err))
		}
	}
	if o.Exclude != "" {
		if excluded, err = thesaurus.LoadStopList(o.Exclude); err != nil {
			return nil, wrongPath(fmt.Errorf("--exclude: %w", err))
		}
	}
	if m.predictor, err = o.openPredictor(ctx); err != nil {
		return nil, err
	}
	m.cut = o.cutOff(m.predictor)
	m.cut.excluded = excluded
	name := m.predictor.name()
	settings := append([]any{name}, m.cut.settings()...)
	if m.thesaurus != nil {
		settings = append(settings, m.thesaurus.Digest())
	}
	m.name = name[:strings.LastIndexByte(name, '@')+1] + store.Fingerprint(settings)[:12]
	return &m, nil
}

// Name returns NAME@DIGEST, as in the `model` column. The digest covers the weights, their settings,
// the cut-off, and the content of the thesaurus and the stop list.
func (m *Model) Name() string { return m.name }

// reads is false only if the model is known to be for English, and the language to be another that the user has not chosen.
func (m *Model) reads(lang string) bool {
	return lang == "en" || lang == m.language || lang == "" || lang == "und" || !m.predictor.englishOnly()
}

// skips is false for a benchmark's papers, which are scored whatever language they seem to be in.
func (m *Model) skips(p paper.Paper) bool {
	return !m.reads(p.Lang) && (!p.Labelled || p.AuthorKeywords)
}

// Workers returns how many calls of Predict are worth making at once, of those that the machine could.
func (m *Model) Workers(available int) int { return m.predictor.workers(available) }

// PreferredBatch returns how many papers a call of Predict needs to keep a neural model busy, or 0 if any number does.
func (m *Model) PreferredBatch() int {
	if p, ok := m.predictor.(interface{ PreferredBatch() int }); ok {
		return p.PreferredBatch()
	}
	return 0
}

// Predict is the stage. The papers should have passed stages.Repair.
func (m *Model) Predict(ctx context.Context, b paper.Batch) (Batch, error) {
	readable := b.Papers
	if slices.ContainsFunc(readable, m.skips) {
		readable = slices.DeleteFunc(slices.Clone(readable), m.skips)
	}
	predictions, err := m.predictor.predict(ctx, readable)
	if err != nil {
		return Batch{}, err
	}
	results := make([]Result, len(b.Papers))
	for i, p := range b.Papers {
		if m.skips(p) {
			results[i] = Result{Paper: p, UnsupportedLanguage: true}
		} else {
			results[i], predictions = m.result(p, predictions[0]), predictions[1:]
		}
		if m.thesaurus != nil && results[i].Concepts == nil {
			results[i].Concepts = []Concept{}
		}
	}
	return Batch{results, b.Rejects}, nil
}

func (m *Model) result(p paper.Paper, predicted prediction) Result {
	r := Result{
		Paper: p, Keyphrases: m.cut.choose(p.Title, p.Abstract, predicted.candidates),
		Truncated: predicted.truncated, InputTruncated: predicted.inputCut,
	}
	if predicted.raw != nil {
		r.Generated, r.RawOutput = true, *predicted.raw
	}
	if m.thesaurus != nil {
		for _, c := range m.thesaurus.Rank(p.Title, p.Abstract, predicted.candidates, m.cut.excluded) {
			r.Concepts = append(r.Concepts, Concept(c))
		}
	}
	return r
}

// Close frees the model.
func (m *Model) Close() error {
	m.predictor.close()
	return nil
}

func (o Options) openPredictor(ctx context.Context) (predictor, error) {
	frequencies, err := o.frequencies(ctx)
	if err != nil {
		return nil, fmt.Errorf("--frequencies: %w", err)
	}
	switch folder, _ := o.selector(); {
	case folder != "":
		return o.openSelector(ctx)
	case extract.IsEmbedder(o.Model):
		e, err := extract.OpenEmbedder(ctx, o.Model, cmp.Or(o.Encoder, extract.DefaultEncoder), o.neural(), extract.Options{Frequencies: frequencies})
		return embedder{e}, wrongPath(err)
	case extract.Handles(o.Model):
		e, err := extract.Open(o.Model, extract.Options{Frequencies: frequencies})
		return extractor{e}, err
	}
	g, err := model.Open(ctx, o.Model, o.neural())
	if _, noFolder := os.Stat(o.Model); err != nil && noFolder != nil && !strings.ContainsAny(o.Model, `/\`) {
		err = fmt.Errorf("%w (the built-in models are %s)", err, strings.Join(Names(), ", "))
	}
	return generator{g}, wrongPath(err)
}

func (o Options) frequencies(ctx context.Context) (*extract.Frequencies, error) {
	if o.Frequencies == nil {
		return nil, nil
	}
	frequencies := extract.NewFrequencies()
	return frequencies, o.Frequencies.Each(ctx, func(b paper.Batch) error {
		for i := range b.Papers {
			frequencies.Add(&b.Papers[i])
		}
		return nil
	})
}
