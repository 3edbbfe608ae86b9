package cluster

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"

	"paperpipe/internal/run"
)

// Executor is a run.Executor.
type Executor struct {
	*Client
	Silence time.Duration // after which a worker's task goes to another
}

// Execute runs a batch as a workflow, and terminates it if ctx ends.
func (e Executor) Execute(ctx context.Context, b run.Batch) error {
	id := strings.ReplaceAll(b.Kind, " ", "-") + "-" + b.ID
	defer func() {
		if ctx.Err() != nil {
			// If this fails, the workflow ends when a worker finds its batch gone.
			ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
			defer cancel()
			_ = e.temporal.TerminateWorkflow(ctx, id, "", "its run has stopped")
		}
	}()
	options := client.StartWorkflowOptions{ID: id, TaskQueue: e.taskQueue(), WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE}
	err := e.persist(ctx, func() error {
		_, err := e.temporal.ExecuteWorkflow(ctx, options, phaseWorkflow, span{b, 0, b.Tasks, e.Silence})
		return err
	})
	if err != nil {
		return fmt.Errorf("start the workflow %s: %w", id, err)
	}
	e.log.Info("handed tasks to the workers", "tasks", b.Tasks, "workflow", id)
	e.warnIfUnserved(ctx, e.taskQueue(), "no worker of this build serves the task queue yet; start `pipeline worker`")
	return explain(id, e.persist(ctx, func() error { return e.temporal.GetWorkflow(ctx, id, "").Get(ctx, nil) }))
}

// persist waits out an outage of the server, which loses no work.
func (c *Client) persist(ctx context.Context, request func() error) error {
	for {
		err := request()
		if ctx.Err() != nil {
			return context.Cause(ctx)
		}
		if errors.As(err, new(*temporal.WorkflowExecutionError)) ||
			!errors.As(err, new(*serviceerror.Unavailable)) && !errors.As(err, new(*serviceerror.DeadlineExceeded)) && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		c.log.Warn("waiting for Temporal", "error", err)
		time.Sleep(time.Second)
	}
}

func (c *Client) warnIfUnserved(ctx context.Context, name, warning string) {
	if queue, err := c.temporal.DescribeTaskQueue(ctx, name, enums.TASK_QUEUE_TYPE_ACTIVITY); err == nil && len(queue.GetPollers()) == 0 {
		c.log.Warn(warning, "queue", c.queue, "build", c.build)
	}
}

// explain takes a worker's own words out of the layers that Temporal puts round them.
func explain(id string, err error) error {
	if !errors.As(err, new(*temporal.WorkflowExecutionError)) {
		return err
	}
	if failure, ok := errors.AsType[*temporal.ApplicationError](err); ok {
		return fmt.Errorf("a task of the workflow %s failed: %s", id, failure.Message())
	}
	if errors.As(err, new(*temporal.TimeoutError)) {
		return fmt.Errorf("a task of the workflow %s lost its worker %d times; see the workers' logs, and whether they run out of memory", id, attempts)
	}
	return err
}
