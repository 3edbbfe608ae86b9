package nightly

import (
	"context"
	"errors"
	"fmt"

	"paperpipe/internal/model"
	"paperpipe/internal/run"
	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/sources"
	"paperpipe/stages"
	"paperpipe/stages/keyphrase"
)

// ModelOptions choose a model and how it is run; see the flags of the same names.
// They are plain data, so that another process can be sent them as JSON.
type ModelOptions struct {
	Model               string
	Select              string
	Generator           model.Options // its Threads and Log are set when the model is opened
	Encoder             string        // empty for the default
	Frequencies         []string
	Vocabulary, Exclude string
	TopK                *int // nil leaves it to the model
	MinScore            *float64
	ChosenLanguage      string // --language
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

// options are those of the stage, less the papers of --frequencies.
func (o ModelOptions) options() keyphrase.Options {
	g := o.Generator
	options := keyphrase.Options{
		Vocabulary: o.Vocabulary, Exclude: o.Exclude, Language: o.ChosenLanguage,
		Model: o.Model, Select: o.Select, Encoder: o.Encoder, TopK: o.TopK, MinScore: o.MinScore,
		Precision: g.Precision, Device: g.Device, Batch: g.Batch, Prompt: g.Prompt, MaxOutputTokens: g.MaxOutputTokens,
		ExclusionWindow: g.ExclusionWindow, Runtime: g.Runtime, NameOnly: g.NameOnly,
	}
	if len(o.Frequencies) > 0 {
		options.Frequencies = new(pipeline.Stream[paper.Batch])
	}
	return options
}

// Open loads the model. Of the run it uses the workers, the log and Discover.
func (o ModelOptions) Open(ctx context.Context, r *run.Run) (*keyphrase.Model, error) {
	options := o.options()
	options.Threads, options.Log = r.Workers, r.Log
	if len(o.Frequencies) > 0 {
		inputs, err := r.Discover(ctx, o.Frequencies, r.Fields)
		if err != nil {
			return nil, fmt.Errorf("--frequencies: %w", err)
		}
		workers := r.StageWorkers(1)
		*options.Frequencies = sources.ReadInputs(inputs, 0, workers).Then(workers, stages.Repair())
	}
	m, err := keyphrase.Open(ctx, options)
	if errors.Is(err, keyphrase.ErrUsage) {
		return nil, run.UsageError{Err: err}
	}
	return m, err
}

// predictFunc is the type of keyphrase.Model.Predict.
type predictFunc = pipeline.Stage[paper.Batch, keyphrase.Batch]
