package cluster

import (
	"fmt"
	"time"

	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"

	"paperpipe/internal/run"
)

// The names that Temporal stores. A change to what a workflow does needs a new one.
const (
	phaseWorkflow = "pipeline.phase.v1"
	groupWorkflow = "pipeline.group.v1"
	taskActivity  = "pipeline.task.v1"
	runWorkflow   = "pipeline.run.v1"
	runActivity   = "pipeline.command.v1"
)

// However many tasks there are, no history has more than about ten events for each of groupTasks or of phaseGroups.
const (
	groupTasks   = 250 // activities in one workflow
	groupsAtOnce = 8
	phaseGroups  = 100 // children before a phase continues as new

	attempts = 10
	// Heartbeats are what finds a dead worker. Temporal needs this limit too.
	longestTask = 7 * 24 * time.Hour
)

// span is some tasks of a batch, and the input of every workflow and activity over them.
type span struct {
	Batch    run.Batch
	From, To int
	Silence  time.Duration // after which a worker's task goes to another
}

// phase does a span's tasks, in groups if they are many.
func phase(ctx workflow.Context, s span) error {
	if s.To-s.From <= groupTasks {
		return group(ctx, s)
	}
	all := newWaiter(ctx)
	for started := 0; s.From < s.To && started < phaseGroups; started++ {
		if err := all.until(groupsAtOnce - 1); err != nil {
			return err
		}
		next := s
		next.To = min(s.From+groupTasks, s.To)
		id := fmt.Sprint(workflow.GetInfo(ctx).WorkflowExecution.ID, "-", next.From)
		all.add(workflow.ExecuteChildWorkflow(workflow.WithWorkflowID(ctx, id), groupWorkflow, next))
		s.From = next.To
	}
	if err := all.until(0); err != nil || s.From == s.To {
		return err
	}
	return workflow.NewContinueAsNewError(ctx, phaseWorkflow, s)
}

func group(ctx workflow.Context, s span) error {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		StartToCloseTimeout: longestTask, HeartbeatTimeout: s.Silence,
		RetryPolicy:           &temporal.RetryPolicy{InitialInterval: time.Second, MaximumInterval: time.Minute, MaximumAttempts: attempts},
		DisableEagerExecution: true, // so that tasks are spread over the workers, and start in order
	})
	all := newWaiter(ctx)
	for i := s.From; i < s.To; i++ {
		one := s
		one.From, one.To = i, i+1
		all.add(workflow.ExecuteActivity(ctx, taskActivity, one))
	}
	return all.until(0)
}

// waiter follows futures in whatever order they end.
type waiter struct {
	ctx      workflow.Context
	selector workflow.Selector
	pending  int
	err      error
}

func newWaiter(ctx workflow.Context) *waiter {
	return &waiter{ctx: ctx, selector: workflow.NewSelector(ctx)}
}

func (w *waiter) add(f workflow.Future) {
	w.pending++
	w.selector.AddFuture(f, func(f workflow.Future) {
		w.pending--
		w.err = f.Get(w.ctx, nil)
	})
}

// until waits for all but some of the futures, or for the first error.
func (w *waiter) until(pending int) error {
	for w.pending > pending && w.err == nil {
		w.selector.Select(w.ctx)
	}
	return w.err
}
