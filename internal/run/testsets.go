package run

import (
	"context"
	"fmt"

	"paperpipe/paper"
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
	err := sources.ReadInputs(inputs, 0, r.StageWorkers(1)).Then(1, Whole).Each(ctx, func(b paper.Batch) error {
		for i := range b.Papers {
			p := &b.Papers[i]
			p.Title, p.Abstract = stages.RepairText(p.Title), stages.RepairText(p.Abstract)
			index.Add(p)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("--decontaminate: %w", err)
	}
	return index, nil
}
