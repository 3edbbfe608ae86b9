package cluster

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/vfs"
)

// Serve does tasks, and scheduled runs by launch, until ctx ends. Those under way then go to other workers.
func (c *Client) Serve(ctx context.Context, w *run.Worker, launch Launcher) error {
	defer w.Rest()
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	options := worker.Options{
		MaxConcurrentActivityExecutionSize: w.TasksAtOnce(),
		MaxHeartbeatThrottleInterval:       time.Second / 4, // beat sets the pace
		DeadlockDetectionTimeout:           time.Minute,     // tasks keep every core busy
		WorkerStopTimeout:                  stopTime,
		OnFatalError:                       stop,
	}
	tasks := worker.New(c.temporal, c.taskQueue(), options)
	tasks.RegisterWorkflowWithOptions(phase, workflow.RegisterOptions{Name: phaseWorkflow})
	tasks.RegisterWorkflowWithOptions(group, workflow.RegisterOptions{Name: groupWorkflow})
	tasks.RegisterActivityWithOptions(func(attempt context.Context, s span) error {
		return beat(ctx, attempt, func(ctx context.Context) error { return c.doTask(ctx, w, s) })
	}, activity.RegisterOptions{Name: taskActivity})

	// A worker of any build may start a scheduled run, whose tasks then go to that build.
	schedules := worker.New(c.temporal, c.queue, worker.Options{LocalActivityWorkerOnly: true, DeadlockDetectionTimeout: time.Minute, OnFatalError: stop})
	schedules.RegisterWorkflowWithOptions(scheduledRun, workflow.RegisterOptions{Name: runWorkflow})

	// A coordinator waits for tasks, so it must not take the place of one.
	options.MaxConcurrentActivityExecutionSize, options.DisableWorkflowWorker = runsAtOnce, true
	runs := worker.New(c.temporal, c.queue+runsSuffix, options)
	runs.RegisterActivityWithOptions(func(attempt context.Context, r scheduled) (summary string, err error) {
		err = beat(ctx, attempt, func(ctx context.Context) error {
			summary, err = r.launch(ctx, launch)
			return err
		})
		return summary, err
	}, activity.RegisterOptions{Name: runActivity})

	for _, each := range []worker.Worker{schedules, tasks, runs} {
		if err := each.Start(); err != nil {
			return err
		}
		defer each.Stop()
	}
	c.log.Info("serving tasks", "queue", c.queue, "build", c.build, "at_once", w.TasksAtOnce())
	<-ctx.Done()
	if err := context.Cause(ctx); !errors.Is(err, context.Canceled) {
		return err
	}
	return nil
}

// beat sends heartbeats while work runs. work's context ends with the worker's, or when Temporal has given up on the attempt.
func beat(serving, attempt context.Context, work func(context.Context) error) error {
	ctx, cancel := context.WithCancel(attempt)
	defer cancel()
	defer context.AfterFunc(serving, cancel)()
	done := make(chan struct{})
	defer close(done)
	go func() {
		ticker := time.NewTicker(min(activity.GetInfo(attempt).HeartbeatTimeout/5, 5*time.Second))
		defer ticker.Stop()
		for {
			select {
			case <-ticker.C:
				activity.RecordHeartbeat(attempt)
			case <-done:
				return
			}
		}
	}()
	return work(ctx)
}

func (c *Client) doTask(ctx context.Context, w *run.Worker, s span) error {
	start, attempt := time.Now(), int(activity.GetInfo(ctx).Attempt)
	log := c.log.With("kind", s.Batch.Kind, "task", s.From, "attempt", attempt, "batch", s.Batch.ID)
	log.Info("task started")
	err := w.Do(ctx, s.Batch, s.From, attempt)
	if err == nil {
		log.Info("task done", "took", time.Since(start).Round(time.Millisecond))
		return nil
	}
	log.Warn("task given up", "error", err)
	host, _ := os.Hostname()
	final := errors.Is(err, run.ErrNoBatch) || errors.Is(err, fs.ErrNotExist) || errors.Is(err, vfs.ErrChanged) || errors.As(err, new(run.UsageError))
	return failure(fmt.Sprintf("on %s: %v", host, err), "task", final)
}

// failure is an error for Temporal's history.
func failure(message, kind string, final bool) error {
	return temporal.NewApplicationErrorWithOptions(vfs.Redact(message), kind, temporal.ApplicationErrorOptions{NonRetryable: final})
}
