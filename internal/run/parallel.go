package run

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// What a task and each worker of its stages hold at most, on ordinary papers.
const (
	taskMemory   = 128 << 20
	workerMemory = 24 << 20
)

// StageWorkers returns the workers that each stage gets when some tasks run at once.
func (r *Run) StageWorkers(tasks int) int {
	// Twice the fair share keeps the cores busy when some tasks end early.
	return max(1, min(r.Workers, 2*r.Workers/tasks, int(r.Memory/workerMemory)/tasks))
}

// TaskWorkers is StageWorkers for a task on a worker.
func (r *Run) TaskWorkers() int { return r.StageWorkers(r.atOnce) }

func (o Options) tasksAtOnce() int { return max(1, min(o.Workers, int(o.Memory/taskMemory))) }

// SpareTasks returns how many tasks this process can run beside one, if it does tasks at all.
func (r *Run) SpareTasks() int {
	if r.Distributed() {
		return 0
	}
	return r.tasksAtOnce() - 1
}

// Parallel runs n tasks, as many at once as workers and memory allow, besides as many that are Committing.
func (r *Run) Parallel(ctx context.Context, n int, task func(ctx context.Context, i, workers int) error) error {
	atOnce := max(1, min(n, r.tasksAtOnce()))
	places := make(chan struct{}, atOnce)
	group, groupCtx := errgroup.WithContext(ctx)
	group.SetLimit(2 * atOnce)
	for i := 0; i < n && groupCtx.Err() == nil; i++ {
		select {
		case <-groupCtx.Done():
			continue
		case places <- struct{}{}:
		}
		leave := sync.OnceFunc(func() { <-places })
		group.Go(func() error {
			err := task(context.WithValue(groupCtx, placeKey{}, leave), i, r.StageWorkers(atOnce))
			if err == nil { // no task follows a failed one
				leave()
			}
			return err
		})
	}
	if err := group.Wait(); err != nil {
		return err
	}
	return context.Cause(ctx)
}

type placeKey struct{}

// Committing lets the next task start, when the one that Parallel gave ctx has only the disk left to wait for.
func Committing(ctx context.Context) {
	if leave, ok := ctx.Value(placeKey{}).(func()); ok {
		leave()
	}
}
