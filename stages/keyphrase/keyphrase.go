// Package keyphrase runs any model that `pipeline run keyphrase` can, as a stage
// of a pipeline of your own. It is apart from package stages because it needs cgo.
package keyphrase

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"

	"paperpipe/internal/extract"
	"paperpipe/internal/model"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
)

// Model is an open model with its cut-off. It is safe for concurrent use.
type Model struct {
	predictor predictor
	cut       cutOff
	name      string
}

// Result is what a model gives one paper.
type Result struct {
	Paper      paper.Paper
	Keyphrases []paper.Keyphrase // the best first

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
	p, err := o.openPredictor(ctx)
	if err != nil {
		return nil, err
	}
	name, cut := p.name(), o.cutOff(p)
	digest := store.Fingerprint(append([]any{name}, cut.settings()...))
	return &Model{p, cut, name[:strings.LastIndexByte(name, '@')+1] + digest[:12]}, nil
}

// Name returns NAME@DIGEST, as in the `model` column. The digest covers the weights, their settings and the cut-off.
func (m *Model) Name() string { return m.name }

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
	predictions, err := m.predictor.predict(ctx, b.Papers)
	if err != nil {
		return Batch{}, err
	}
	results := make([]Result, len(b.Papers))
	for i, predicted := range predictions {
		p := &b.Papers[i]
		results[i] = Result{
			Paper: *p, Keyphrases: m.cut.choose(p.Title, p.Abstract, predicted.candidates),
			Truncated: predicted.truncated, InputTruncated: predicted.inputCut,
		}
		if predicted.raw != nil {
			results[i].Generated, results[i].RawOutput = true, *predicted.raw
		}
	}
	return Batch{results, b.Rejects}, nil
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
