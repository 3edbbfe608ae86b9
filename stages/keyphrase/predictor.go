package keyphrase

import (
	"context"
	"slices"
	"strings"

	"paperpipe/internal/extract"
	"paperpipe/internal/model"
	"paperpipe/internal/phrase"
	"paperpipe/paper"
)

// predictor is a model of any family.
type predictor interface {
	name() string // NAME@DIGEST
	defaults() cutOff
	englishOnly() bool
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

type extractor struct{ *extract.Extractor }

func (e extractor) name() string              { return e.Name() }
func (e extractor) workers(available int) int { return available }
func (e extractor) englishOnly() bool         { return true }
func (e extractor) close()                    {}

func (e extractor) defaults() cutOff {
	topK, minScore := e.Defaults()
	return cutOff{topK: topK, minScore: minScore, atLeast: extract.KeepAtLeast}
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
func (g generator) close()           { _ = g.Close() }

// englishModels are the published models that are known to be for English, by the start of their lower-cased hub names.
var englishModels = []string{
	"uclanlp/", "taln-ls2n/bart-base-kp20k", "bloomberg/keybart", "ml6team/keyphrase-", "facebook/bart-",
}

func (g generator) englishOnly() bool {
	name := strings.ToLower(g.Name())
	return slices.ContainsFunc(englishModels, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// workers is small, since a model has threads of its own. A tagger's stay busy while the phrases of another batch are located.
func (g generator) workers(available int) int {
	if g.Writes() {
		return 1
	}
	return min(2, available)
}

func (g generator) predict(ctx context.Context, papers []paper.Paper) ([]prediction, error) {
	outputs, err := g.Generate(ctx, papers)
	return g.predictions(outputs), err
}

func (g generator) predictions(outputs []model.Output) []prediction {
	predictions := make([]prediction, len(outputs))
	for i, o := range outputs {
		predictions[i] = prediction{candidates: o.Phrases, truncated: o.Truncated, inputCut: o.InputCut}
		if g.Writes() {
			predictions[i].raw = &o.Raw
		}
	}
	return predictions
}
