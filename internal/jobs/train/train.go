// Package train fits a model, into a folder that --model takes. For a neural recipe:
//
//	prepare: base models; labelled papers -> examples; shards -> the feed's index
//	train:   feed -> PyTorch, from the last checkpoint -> weights
//	score:   weights, tokenizer and pipeline.json -> keyphrases of validation papers -> the model card
package train

import (
	"context"

	"paperpipe/internal/jobs"
	"paperpipe/internal/report"
	"paperpipe/internal/trainer"
)

// Options are train's settings; see the flags of the same names.
type Options struct {
	jobs.Options
	trainer.Choice
	trainer.Machines
	Valid         []string
	Decontaminate []string
	Python        string
	Runtime       string
	Restart       bool
	ForceResume   bool
}

// Run runs train.
func Run(ctx context.Context, o Options) (*report.Result, error) {
	if o.Recipe == Ranker {
		return runRanker(ctx, o)
	}
	return runNeural(ctx, o)
}
