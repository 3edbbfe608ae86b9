package keyphrase

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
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

// ModelOptions choose a model and how it is run; see the flags of the same names.
// They are plain data, so that another process can be sent them as JSON.
type ModelOptions struct {
	Model       string
	Select      string
	Generator   model.Options // its Threads and Log are set when the model is opened
	Encoder     string        // empty for the default
	Frequencies []string
	TopK        *int // nil leaves it to the model
	MinScore    *float64
}

// settings are the manifest's, for the model of this name.
func (o ModelOptions) settings(name string) map[string]any {
	g := o.Generator
	settings := map[string]any{
		"model": name, "top-k": o.TopK, "min-score": o.MinScore,
		"precision": g.Precision, "device": g.Device, "prompt": g.Prompt, "max-output-tokens": g.MaxOutputTokens,
	}
	if g.ExclusionWindow != nil {
		settings["exclusion-window"] = *g.ExclusionWindow
	}
	return settings
}

// loaded is an open model with its cut-off.
type loaded struct {
	predictor
	cut cutOff
	id  string // the `model` column; its digest covers the cut-off as well as the model's own settings
}

// open loads the model. Of the run it uses the workers, the log and Discover.
func (o ModelOptions) open(ctx context.Context, run *jobs.Run) (*loaded, error) {
	p, err := o.openPredictor(ctx, run)
	if err != nil {
		return nil, err
	}
	name, cut := p.name(), o.cutOff(p)
	digest := store.Fingerprint(append([]any{name}, cut.settings()...))
	return &loaded{p, cut, name[:strings.LastIndexByte(name, '@')+1] + digest[:12]}, nil
}

// keyphrases turns one paper's prediction into its phrases.
func (m *loaded) keyphrases(p *paper.Paper, predicted prediction) []paper.Keyphrase {
	return m.cut.choose(p.Title, p.Abstract, predicted.candidates)
}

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
func (o ModelOptions) checkModel() error {
	g := o.Generator
	if err := g.Validate(); err != nil {
		return err
	}
	folder, _ := o.selector()
	switch extractor := extract.Handles(o.Model) || extract.IsEmbedder(o.Model); {
	case o.Encoder != "" && !extract.IsEmbedder(o.Model):
		return fmt.Errorf("--encoder is for %s", strings.Join(extract.EmbedderNames(), ", "))
	case len(o.Frequencies) > 0 && (!extractor || folder != ""):
		return errors.New("--frequencies is for extractors such as tfidf")
	case g.ExclusionWindow != nil && extractor && folder == "":
		return fmt.Errorf("--exclusion-window is for ExHiRD, and %s is an extractor", o.Model)
	case folder != "":
		return o.checkSelector()
	case extract.Handles(o.Model) && o.tunesNeural():
		return fmt.Errorf("%s are for neural models, and %s is not one; name one with --model", neuralFlags, o.Model)
	case extractor && (g.Prompt != "" || g.MaxOutputTokens != 0):
		return fmt.Errorf("--prompt and --max-output-tokens are for generators, and %s is an extractor", o.Model)
	}
	return nil
}

const neuralFlags = "--precision, --device and --batch"

// tunesNeural reports whether any of neuralFlags is off its default.
func (o ModelOptions) tunesNeural() bool {
	g := o.Generator
	return cmp.Or(g.Precision, "fp32") != "fp32" || cmp.Or(g.Device, "cpu") != "cpu" || g.Batch != 0
}

func (o ModelOptions) openPredictor(ctx context.Context, run *jobs.Run) (predictor, error) {
	o.Generator.Threads, o.Generator.Log = run.Workers, run.Log
	frequencies, err := o.frequencies(ctx, run)
	if err != nil {
		return nil, fmt.Errorf("--frequencies: %w", err)
	}
	switch folder, _ := o.selector(); {
	case folder != "":
		return o.openSelector(ctx)
	case extract.IsEmbedder(o.Model):
		e, err := extract.OpenEmbedder(ctx, o.Model, cmp.Or(o.Encoder, extract.DefaultEncoder), o.Generator, extract.Options{Frequencies: frequencies})
		return embedder{e}, jobs.Named(err)
	case extract.Handles(o.Model):
		e, err := extract.Open(o.Model, extract.Options{Frequencies: frequencies})
		return extractor{e}, err
	}
	g, err := model.Open(ctx, o.Model, o.Generator)
	if _, noFolder := os.Stat(o.Model); err != nil && noFolder != nil && !strings.ContainsAny(o.Model, `/\`) {
		err = fmt.Errorf("%w (the built-in models are %s)", err, strings.Join(ModelNames(), ", "))
	}
	return generator{g}, jobs.Named(err)
}

// ModelNames lists what --model knows by name, the default first.
func ModelNames() []string { return append(extract.Names(), extract.EmbedderNames()...) }

func (o ModelOptions) frequencies(ctx context.Context, run *jobs.Run) (*extract.Frequencies, error) {
	if len(o.Frequencies) == 0 {
		return nil, nil
	}
	inputs, err := run.Discover(ctx, o.Frequencies, run.Fields)
	if err != nil {
		return nil, err
	}
	frequencies, workers := extract.NewFrequencies(), run.StageWorkers(1)
	return frequencies, ingest.Read(inputs, 0, workers).Then(workers, stages.Repair()).Each(ctx, func(b paper.Batch) error {
		for i := range b.Papers {
			frequencies.Add(&b.Papers[i])
		}
		return nil
	})
}

type extractor struct{ *extract.Extractor }

func (e extractor) name() string              { return e.Name() }
func (e extractor) workers(available int) int { return available }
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
