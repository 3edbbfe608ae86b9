package train

import (
	"context"
	"errors"
	"io"
	"os"

	"paperpipe/internal/run"
	"paperpipe/sinks/report"
	"paperpipe/train/internal/study"
	"paperpipe/train/internal/study/design"
)

// StudyOptions are the settings of Study; see the flags of the same names.
type StudyOptions struct {
	study.Options
	Data   string
	Set    []string
	DryRun io.Writer // if not nil, it gets the cells, their cost and the missing inputs, and nothing is run
}

// Flags are those of a command that a study file may set.
type Flags = design.Flags

// Load reads the study file, which may set the flags of study itself, and give some to keyphrase and prep.
// Study reports what is wrong in it, together with what is wrong in its inputs.
func (o *StudyOptions) Load(path string, own, keyphrase, prep Flags) (err error) {
	o.Study, err = design.Load(path, design.Options{
		Study: own, Predict: keyphrase, Prep: prep,
		Given: func() design.Given { return design.Given{Data: o.Data, Set: o.Set, Seed: o.Seed, Limit: o.Limit} },
	})
	if err != nil && !errors.As(err, &o.Problems) {
		return run.UsageError{Err: err}
	}
	return nil
}

// Study trains and scores the grid of a loaded study file, and makes its tables and figures.
func Study(ctx context.Context, o StudyOptions) (_ *report.Result, err error) {
	if o.Self, err = os.Executable(); err != nil {
		return nil, err
	}
	if o.DryRun != nil {
		return &report.Result{}, study.DryRun(ctx, o.DryRun, o.Options)
	}
	if o.Output == "" {
		o.Problems = append(o.Problems, "--output is required")
	}
	return study.Run(ctx, o.Options)
}
