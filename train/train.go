// Package train fits a model, into a folder that --model takes. For a neural recipe:
//
//	prepare: base models; labelled papers -> examples; shards -> the feed's index
//	train:   feed -> PyTorch, from the last checkpoint -> weights
//	score:   weights, tokenizer and pipeline.json -> keyphrases of validation papers -> the model card
package train

import (
	"context"

	"paperpipe/internal/model"
	"paperpipe/internal/run"
	"paperpipe/sinks/report"
	"paperpipe/train/selection"
	"paperpipe/train/trainer"
)

// Options are train's settings; see the flags of the same names.
type Options struct {
	run.Options
	trainer.Choice
	trainer.Machines
	Valid         []string
	Decontaminate []string
	Ranker        string
	Python        string
	Runtime       string
	Restart       bool
	ForceResume   bool

	// Check sets these.
	session *trainer.Session
	stopAt  int64
	watch   func(trainer.Job, trainer.Event)
}

// Native describes the recipes that need no PyTorch.
var Native = map[string]string{
	Ranker:           "The built-in kind of model, without Python",
	selection.Recipe: "Ranks the phrases of a ranker, a bank and any --base together, without Python",
}

// Names lists all recipes.
func Names() []string { return append([]string{Ranker, selection.Recipe}, trainer.Names()...) }

// Run runs train.
func Run(ctx context.Context, o Options) (*report.Result, error) {
	switch o.Recipe {
	case Ranker:
		return runRanker(ctx, o)
	case selection.Recipe:
		return selection.Run(ctx, selection.Options{
			Options: o.Options, Valid: o.Valid, Decontaminate: o.Decontaminate, Base: o.Base, Ranker: o.Ranker,
			Generator: model.Options{Runtime: o.Runtime},
		})
	}
	return runNeural(ctx, o)
}
