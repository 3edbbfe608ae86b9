package run

import (
	"context"
	"fmt"

	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
	"paperpipe/stages"
)

// addSteps appends the user's steps to a scan's, and enters their names and versions in its key.
func (r *Run) addSteps(key store.Key, steps []stages.Stage, own []stages.Step) ([]stages.Stage, error) {
	if len(own) > 0 && r.Distributed() {
		return nil, Usagef("a run with steps of your own cannot use a cluster, whose workers lack their code")
	}
	var names []string
	for i, step := range own {
		if step.Name == "" || step.Version == "" || step.Run == nil {
			return nil, Usagef("step %d needs a Name, a Version and a Run function", i+1)
		}
		names, steps = append(names, step.Name, step.Version), append(steps, timing.Named(step.Name, accounted(step)))
	}
	key["the list of steps"] = store.Fingerprint(names)
	return steps, nil
}

// accounted fails if a step loses or adds records.
func accounted(step stages.Step) stages.Stage {
	return func(ctx context.Context, b paper.Batch) (paper.Batch, error) {
		before := len(b.Papers) + len(b.Rejects)
		b, err := step.Run(ctx, b)
		if after := len(b.Papers) + len(b.Rejects); err == nil && after != before {
			err = fmt.Errorf("it got %d records and returned %d; drop a paper with Batch.Filter, which moves it to the rejects", before, after)
		}
		if err != nil {
			return b, fmt.Errorf("step %s: %w", step.Name, err)
		}
		return b, nil
	}
}

// StepNames returns each step's name and version, for a manifest or a digest.
func StepNames(steps []stages.Step) (names []string) {
	for _, step := range steps {
		names = append(names, step.Name+" "+step.Version)
	}
	return names
}
