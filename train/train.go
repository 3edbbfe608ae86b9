// Package train fits models, into folders that --model takes. Run trains a recipe, Examples and Feed make a
// neural one's data, Study compares recipes, and Check tests a device. For a neural recipe:
//
//	prepare: base models; labelled papers -> examples; shards -> the feed's index
//	train:   feed -> PyTorch, from the last checkpoint -> weights
//	score:   weights, tokenizer and pipeline.json -> keyphrases of validation papers -> the model card
//
// Neural training and studies start the running program's own commands, so only pipeline itself can run those.
package train

import (
	"context"
	"log/slog"

	"paperpipe/internal/model"
	"paperpipe/internal/run"
	"paperpipe/sinks/report"
	"paperpipe/train/internal/selection"
	"paperpipe/train/internal/study"
	"paperpipe/train/internal/study/design"
	"paperpipe/train/internal/trainer"
)

// Options are train's settings; see the flags of the same names.
type Options struct {
	run.Options
	Choice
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

// Select is the recipe of a selector.
const Select = selection.Recipe

// The latest versions of the stored formats.
const (
	CheckpointVersion = trainer.CheckpointVersion
	StudyFileVersion  = design.Version
	StudyCellVersion  = study.RecordVersion
)

// Python returns the interpreter that trains on a device, and first makes its environment if need be.
func Python(ctx context.Context, device string, log *slog.Logger) (string, error) {
	return trainer.Python(ctx, "", device, log)
}

// Run trains a recipe.
func Run(ctx context.Context, o Options) (*report.Result, error) {
	switch o.Recipe {
	case Ranker:
		return runRanker(ctx, o)
	case Select:
		return selection.Run(ctx, selection.Options{
			Options: o.Options, Valid: o.Valid, Decontaminate: o.Decontaminate, Base: o.Base, Ranker: o.Ranker,
			Generator: model.Options{Runtime: o.Runtime},
		})
	}
	return runNeural(ctx, o)
}
