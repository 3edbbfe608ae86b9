package run

import (
	"context"
	"fmt"

	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/sources"
	"paperpipe/stages"
)

// TestSets finds the inputs that --decontaminate names.
func (r *Run) TestSets(ctx context.Context, paths []string) ([]*sources.Input, error) {
	inputs, err := r.Discover(ctx, paths, nil)
	if err != nil {
		return nil, fmt.Errorf("--decontaminate: %w", err)
	}
	if len(inputs) == 0 {
		return nil, Usagef("--decontaminate: no test set found in %q", paths)
	}
	return inputs, nil
}

// IndexTestSets reads test sets into memory. A bad record is an error, because
// its twin would stay in the training data unnoticed.
func (r *Run) IndexTestSets(ctx context.Context, inputs []*sources.Input) (*stages.TestSet, error) {
	index := stages.NewTestSet()
	repair := stages.TextOptions{AllowNoAbstract: true}.Repair()
	err := sources.ReadInputs(inputs, 0, r.StageWorkers(1)).Then(1, Whole).Each(ctx, func(b paper.Batch) error {
		for i := range b.Papers {
			// In the form that its copy has after cleaning. One that cleaning rejects is left in its place, and still counts.
			if _, err := repair(ctx, paper.Batch{Papers: b.Papers[i : i+1]}); err != nil {
				return err
			}
			index.Add(&b.Papers[i])
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("--decontaminate: %w", err)
	}
	return index, nil
}

// ReadLabelled loads up to limit records, or all if it is 0. Papers without gold
// keyphrases, and copies of test papers, are among the rejects.
func (r *Run) ReadLabelled(ctx context.Context, inputs []*sources.Input, limit int64, tests *stages.TestSet) (all paper.Batch, err error) {
	err = r.Labelled(inputs, limit, tests).Each(ctx, func(b paper.Batch) error {
		all.Papers, all.Rejects = append(all.Papers, b.Papers...), append(all.Rejects, b.Rejects...)
		return nil
	})
	return all, err
}

// Labelled is ReadLabelled as a stream.
func (r *Run) Labelled(inputs []*sources.Input, limit int64, tests *stages.TestSet) pipeline.Stream[paper.Batch] {
	workers := r.StageWorkers(1)
	return sources.ReadInputs(inputs, limit, workers).Then(workers, stages.Repair()).
		Then(1, stages.Labelled()).Then(workers, stages.Decontaminate(tests))
}
