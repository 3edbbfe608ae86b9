package run

import (
	"context"
)

// Tasks are those of one phase, in the two forms that executors need.
type Tasks[S, T, R any] struct {
	Count int
	// Do does a task in this process.
	Do func(ctx context.Context, i, workers int) error

	// Shared and Describe give what a worker needs. Describe returns false for a task
	// that is to be done here, such as one that has a receipt or reads a pipe.
	Shared   func() (S, error)
	Describe func(i int) (T, bool)
	// Receive takes a worker's result.
	Receive func(i int, result R)
}

// Run has the run's executor do the tasks.
func (k Kind[S, T, R]) Run(ctx context.Context, r *Run, tasks Tasks[S, T, R]) error {
	described := make([]*T, tasks.Count)
	err := r.Parallel(ctx, tasks.Count, func(ctx context.Context, i, workers int) error {
		if r.Distributed() {
			if task, portable := tasks.Describe(i); portable {
				described[i] = &task
				return nil
			}
		}
		return tasks.Do(ctx, i, workers)
	})
	var left []int
	for i, task := range described {
		if task != nil {
			left = append(left, i)
		}
	}
	if err != nil || len(left) == 0 {
		return err
	}
	shared, err := tasks.Shared()
	if err != nil {
		return err
	}
	task := func(i int) (T, error) { return *described[left[i]], nil }
	return k.Spread(ctx, r, shared, len(left), task, func(i int, result R) error {
		tasks.Receive(left[i], result)
		return nil
	})
}

// Distributed reports whether tasks go to workers on other machines.
func (o Options) Distributed() bool { return o.Executor != nil }
