package keyphrase

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"paperpipe/internal/extract"
	"paperpipe/internal/ingest"
	"paperpipe/internal/jobs"
	"paperpipe/internal/model"
	"paperpipe/internal/phrase"
	"paperpipe/internal/store"
	"paperpipe/paper"
	"paperpipe/stages"
)

// predictor is a model of any family.
type predictor interface {
	name() string // NAME@DIGEST
	defaults() cutOff
	// workers says how many batches to predict at once, of those that the machine could.
	workers(available int) int
	predict(ctx context.Context, papers []paper.Paper) ([]prediction, error)
	close()
}

type prediction struct {
	candidates []phrase.Candidate
	raw        *string // nil unless the model writes text
	truncated  bool
	inputCut   bool
}

// checkModel refuses settings that the model would ignore.
func (o Options) checkModel() error {
	g := o.Generator
	if err := g.Validate(); err != nil {
		return err
	}
	switch extractor := extract.Handles(o.Model); {
	case extractor && (g.Prompt != "" || g.MaxOutputTokens != 0):
		return fmt.Errorf("--prompt and --max-output-tokens are for generators, and %s is an extractor", o.Model)
	case !extractor && len(o.Frequencies) > 0:
		return errors.New("--frequencies is for extractors such as tfidf")
	}
	return nil
}

func (j *job) openModel(ctx context.Context) (predictor, error) {
	if !extract.Handles(j.o.Model) {
		o := j.o.Generator
		o.Threads, o.Log = j.Workers, j.Log
		g, err := model.Open(ctx, j.o.Model, o)
		if err != nil {
			if !strings.ContainsAny(j.o.Model, `/\`) {
				err = fmt.Errorf("%w (the built-in models are %s)", err, strings.Join(extract.Names(), ", "))
			}
			return nil, jobs.Named(err)
		}
		return generator{g}, nil
	}
	frequencies, err := j.frequencies(ctx)
	if err != nil {
		return nil, fmt.Errorf("--frequencies: %w", err)
	}
	e, err := extract.Open(j.o.Model, extract.Options{Frequencies: frequencies})
	if err != nil {
		return nil, err
	}
	return extractor{e}, nil
}

func (j *job) frequencies(ctx context.Context) (*extract.Frequencies, error) {
	if len(j.o.Frequencies) == 0 {
		return nil, nil
	}
	inputs, err := j.Discover(ctx, j.o.Frequencies, j.Fields)
	if err != nil {
		return nil, err
	}
	frequencies, workers := extract.NewFrequencies(), j.StageWorkers(1)
	return frequencies, ingest.Read(inputs, 0, workers).Then(workers, stages.Repair()).Each(ctx, func(b paper.Batch) error {
		for i := range b.Papers {
			frequencies.Add(&b.Papers[i])
		}
		return nil
	})
}

// modelName is the `model` column. Its digest covers the cut-off as well as the model's own settings.
func (j *job) modelName() string {
	name, cut := j.predictor.name(), j.cutOff()
	digest := store.Fingerprint([]any{name, cut.topK, cut.minScore, cut.atLeast})
	return name[:strings.LastIndexByte(name, '@')+1] + digest[:12]
}

type extractor struct{ *extract.Extractor }

func (e extractor) name() string              { return e.Name() }
func (e extractor) workers(available int) int { return available }
func (e extractor) close()                    {}

func (e extractor) defaults() cutOff {
	topK, minScore := e.Defaults()
	return cutOff{topK, minScore, extract.KeepAtLeast}
}

func (e extractor) predict(ctx context.Context, papers []paper.Paper) ([]prediction, error) {
	predictions := make([]prediction, len(papers))
	for i := 0; i < len(papers) && ctx.Err() == nil; i++ {
		predictions[i].candidates, predictions[i].inputCut = e.Extract(&papers[i])
	}
	return predictions, context.Cause(ctx)
}

type generator struct{ *model.Generator }

func (g generator) name() string     { return g.Name() }
func (g generator) defaults() cutOff { return cutOff{} }
func (g generator) workers(int) int  { return 1 } // it has threads of its own
func (g generator) close()           { _ = g.Close() }

func (g generator) predict(ctx context.Context, papers []paper.Paper) ([]prediction, error) {
	outputs, err := g.Generate(ctx, papers)
	predictions := make([]prediction, len(outputs))
	for i, o := range outputs {
		predictions[i] = prediction{o.Phrases, &o.Raw, o.Truncated, o.InputCut}
	}
	return predictions, err
}
