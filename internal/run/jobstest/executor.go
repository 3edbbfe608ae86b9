package jobstest

import (
	"context"
	"io"
	"sync"
	"testing"

	"golang.org/x/sync/errgroup"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
)

// Executor gives every task to two workers at once, the last task first.
type Executor struct {
	Attempt int // that the workers are told of

	workers [2]*run.Worker
	mu      sync.Mutex
	tasks   map[string]int
}

// NewExecutor returns one whose workers are in this process.
func NewExecutor(t testing.TB, kinds []run.Served) *Executor {
	e := &Executor{Attempt: 1, tasks: map[string]int{}}
	for i := range e.workers {
		e.workers[i] = &run.Worker{Options: run.Options{Workers: 1 + i, Memory: 1 << 30, Console: progress.New(io.Discard, true)}, Kinds: kinds}
		t.Cleanup(e.workers[i].Rest)
	}
	return e
}

// Execute makes it a run.Executor.
func (e *Executor) Execute(ctx context.Context, b run.Batch) error {
	e.mu.Lock()
	e.tasks[b.Kind] += b.Tasks
	e.mu.Unlock()
	var group errgroup.Group
	for _, w := range e.workers {
		group.Go(func() (err error) {
			for i := b.Tasks - 1; i >= 0 && err == nil; i-- {
				err = w.Do(ctx, b, i, e.Attempt)
			}
			return err
		})
	}
	return group.Wait()
}

// Tasks returns how many of a kind it has been given.
func (e *Executor) Tasks(kind string) int {
	e.mu.Lock()
	defer e.mu.Unlock()
	return e.tasks[kind]
}
