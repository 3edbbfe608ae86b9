// Package eval scores anyone's predictions against labelled documents.
//
//	read gold -> pair with predictions -> normalise, score -> totals, table
package eval

import (
	"context"
	"fmt"

	"paperpipe/internal/run"
	"paperpipe/internal/score"
	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/sinks/report"
	"paperpipe/sources"
)

// Options are eval's settings. Inputs is the gold, and Output may be empty.
type Options struct {
	run.Options
	Predictions string
	Protocol    score.Protocol
}

// Run runs eval.
func Run(ctx context.Context, o Options) (*report.Result, error) {
	predictions, err := Load(o.Predictions, o.Console.Logger())
	if err != nil {
		return nil, fmt.Errorf("--predictions: %w", err)
	}
	r, err := run.Start(ctx, "eval", o.Options)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	files, err := Score(ctx, r, o.Protocol, Gold(r), predictions)
	if err != nil {
		return nil, err
	}
	documents := int64(r.Metrics.Statistics.Documents)
	if err := predictions.Finish(r.Log, documents == r.Limit); err != nil {
		return nil, err
	}
	r.Metrics.Records.Read, r.Metrics.Records.Kept = documents, documents
	return r.FinishWith(files, map[string]any{"protocol": o.Protocol, "limit": r.Limit, "field": r.Fields})
}

// Gold reads the run's inputs, and fails on a record that is unreadable or has no labels.
func Gold(r *run.Run) pipeline.Stream[[]paper.Paper] {
	r.LogSources()
	return pipeline.Map(sources.ReadInputs(r.Sources, r.Limit, r.StageWorkers(1)).Then(1, run.Whole), 1, labelled)
}

func labelled(_ context.Context, b paper.Batch) ([]paper.Paper, error) {
	for _, p := range b.Papers {
		if !p.Labelled {
			return nil, fmt.Errorf("%s has no gold keyphrases; --gold takes labelled documents", run.Place(p.SourceFile, p.SourceLine))
		}
	}
	return b.Papers, nil
}
