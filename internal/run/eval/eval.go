// Package eval has the phases that score anyone's predictions against labelled documents.
//
//	read gold -> pair with predictions -> normalise, score -> totals, table
package eval

import (
	"context"
	"fmt"

	"paperpipe/internal/run"
	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/sources"
)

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
