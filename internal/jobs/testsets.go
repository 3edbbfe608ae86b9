package jobs

import (
	"context"
	"fmt"

	"paperpipe/internal/dedup"
	"paperpipe/internal/ingest"
	"paperpipe/internal/source"
	"paperpipe/internal/text"
	"paperpipe/paper"
)

// TestSets finds the inputs that --decontaminate names.
func (r *Run) TestSets(ctx context.Context, paths []string) ([]*source.Input, error) {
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
func (r *Run) IndexTestSets(ctx context.Context, inputs []*source.Input) (*dedup.TestSet, error) {
	index := dedup.NewTestSet()
	err := ingest.Read(inputs, 0, r.StageWorkers(1)).Then(1, Whole).Each(ctx, func(b paper.Batch) error {
		for i := range b.Papers {
			p := &b.Papers[i]
			p.Title, p.Abstract = text.Repair(p.Title), text.Repair(p.Abstract)
			index.Add(p)
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("--decontaminate: %w", err)
	}
	return index, nil
}
