package jobs

import (
	"cmp"
	"context"
	"errors"
	"time"

	"paperpipe/internal/model"
	"paperpipe/internal/run"
	"paperpipe/internal/run/nightly"
	"paperpipe/internal/score"
	"paperpipe/stages"
)

// KeyphraseOptions are the settings of Keyphrase; see the flags of the same names.
type KeyphraseOptions struct {
	Input  string // a file, a folder, a glob or a URL
	Output string
	// Steps get each paper after it is repaired and filtered, and before it is compared with the
	// stored ones. A change of their names or versions brings the stored papers in line with them.
	Steps []stages.Step
	Options

	Model       string // a built-in model's name, a folder or a hub name
	Select      string
	Encoder     string
	Frequencies []string
	TopK        *int
	MinScore    *float64
	Vocabulary  string
	Exclude     string

	Precision       string
	Device          string
	Batch           int
	Prompt          string
	MaxOutputTokens int

	Language        string
	KeepBoilerplate bool
	KeepTitleOnly   bool
	Keep            []string

	Withdraw, Unblock  []string
	Backfill, Rollback bool
	Deadline           time.Time
	Prometheus         string
	Protocol           string
}

// Keyphrase gives papers their keyphrases, and adds to the output what it lacks, as `pipeline run keyphrase` does.
func Keyphrase(ctx context.Context, o KeyphraseOptions) (*Summary, error) {
	options := o.resolveAll(ctx)
	if len(options.Inputs) == 0 || options.Output == "" {
		return nil, run.UsageError{Err: errors.New("keyphrase needs an input and an output")}
	}
	return nightly.With(ctx, options, func(j *nightly.Job) error {
		model, err := j.LoadModel(ctx)
		if err != nil {
			return err
		}
		input, err := j.Scan(ctx)
		if err != nil {
			return err
		}
		if err := j.Migrate(ctx, input); err != nil {
			return err
		}
		if err := j.RollBack(ctx); err != nil {
			return err
		}
		plan, err := j.Plan(ctx, input)
		if err != nil {
			return err
		}
		if err := j.EditStored(ctx, plan); err != nil {
			return err
		}
		if err := j.Keyphrase(ctx, plan, model); err != nil {
			return err
		}
		if err := j.Compact(ctx, input); err != nil {
			return err
		}
		return j.Score(ctx, input)
	})
}

// resolveAll fills in the defaults, unless the command has parsed its flags already.
func (o KeyphraseOptions) resolveAll(ctx context.Context) nightly.Options {
	if parsed, found := nightly.OptionsIn(ctx); found {
		return parsed
	}
	return nightly.Options{
		Options: o.resolve(ctx, o.Input, o.Output), Steps: o.Steps, Protocol: score.Protocol(cmp.Or(o.Protocol, string(score.Paper))),
		ModelOptions: nightly.ModelOptions{
			Model: cmp.Or(o.Model, "builtin"), TopK: o.TopK, MinScore: o.MinScore, Vocabulary: o.Vocabulary, Exclude: o.Exclude,
			Select: o.Select, Encoder: o.Encoder, Frequencies: o.Frequencies,
			Generator: model.Options{
				Precision: cmp.Or(o.Precision, "fp32"), Device: cmp.Or(o.Device, "cpu"),
				Batch: o.Batch, Prompt: o.Prompt, MaxOutputTokens: o.MaxOutputTokens,
			},
		},
		Language: cmp.Or(o.Language, "en"), KeepBoilerplate: o.KeepBoilerplate, KeepTitleOnly: o.KeepTitleOnly, Keep: o.Keep,
		Block: o.Withdraw, Unblock: o.Unblock, Backfill: o.Backfill, Rollback: o.Rollback, Deadline: o.Deadline, Prometheus: o.Prometheus,
	}
}
