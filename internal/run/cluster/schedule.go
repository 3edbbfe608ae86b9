package cluster

import (
	"context"
	"errors"
	"fmt"
	"time"

	"paperpipe/internal/run"

	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/temporal"
	"go.temporal.io/sdk/workflow"
)

const (
	runsSuffix = "-runs" // of the queue for coordinators
	runsAtOnce = 4

	// A worker that is told to stop waits this long for a scheduled run to commit what is done.
	stopTime = 2 * time.Minute
)

// scheduled is the input of a scheduled workflow.
type scheduled struct {
	Args []string // of `pipeline run`
}

// Launcher runs `pipeline run` with some arguments. It returns the run's summary,
// or an error and whether the same command is worth trying again.
type Launcher func(ctx context.Context, args []string) (summary string, again bool, err error)

func (r scheduled) launch(ctx context.Context, launch Launcher) (string, error) {
	summary, again, err := launch(ctx, r.Args)
	if err != nil {
		return "", failure(err.Error(), "run", !again)
	}
	return summary, nil
}

// scheduledRun has a worker coordinate a run. If that worker dies, another resumes the run.
func scheduledRun(ctx workflow.Context, r scheduled) (summary string, err error) {
	ctx = workflow.WithActivityOptions(ctx, workflow.ActivityOptions{
		TaskQueue: workflow.GetInfo(ctx).TaskQueueName + runsSuffix, StartToCloseTimeout: longestTask, HeartbeatTimeout: time.Minute,
		WaitForCancellation: true,
		RetryPolicy:         &temporal.RetryPolicy{InitialInterval: 15 * time.Second, MaximumInterval: 10 * time.Minute, MaximumAttempts: 6},
	})
	err = workflow.ExecuteActivity(ctx, runActivity, r).Get(ctx, &summary)
	return summary, err
}

// Schedule is a run that Temporal starts at set times.
type Schedule struct {
	Name           string
	Cron, TimeZone string
	Args           []string // of `pipeline run`
}

// Schedule makes a schedule, or replaces the times and the command of the one of that name. It returns its next times.
func (c *Client) Schedule(ctx context.Context, s Schedule) ([]time.Time, error) {
	spec := client.ScheduleSpec{CronExpressions: []string{s.Cron}, TimeZoneName: s.TimeZone}
	action := &client.ScheduleWorkflowAction{ID: s.Name, Workflow: runWorkflow, Args: []any{scheduled{s.Args}}, TaskQueue: c.queue}
	schedules := c.temporal.ScheduleClient()
	handle := schedules.GetHandle(ctx, s.Name)
	_, err := schedules.Create(ctx, client.ScheduleOptions{
		ID: s.Name, Spec: spec, Action: action,
		// A run does whatever is missing, so one late run makes up for any that were missed.
		Overlap: enums.SCHEDULE_OVERLAP_POLICY_BUFFER_ONE, CatchupWindow: 24 * time.Hour,
	})
	if errors.Is(err, temporal.ErrScheduleAlreadyRunning) {
		if _, err = c.ownSchedule(ctx, s.Name); err == nil {
			err = handle.Update(ctx, client.ScheduleUpdateOptions{DoUpdate: func(in client.ScheduleUpdateInput) (*client.ScheduleUpdate, error) {
				schedule := in.Description.Schedule
				schedule.Spec, schedule.Action = &spec, action
				return &client.ScheduleUpdate{Schedule: &schedule}, nil
			}})
		}
	}
	if errors.As(err, new(*serviceerror.InvalidArgument)) {
		return nil, run.Usagef("Temporal refuses the schedule; check --cron and --time-zone: %w", err)
	}
	if err != nil {
		return nil, err
	}
	c.warnIfUnserved(ctx, c.queue+runsSuffix, "no worker serves this task queue yet; start `pipeline worker`")
	description, err := handle.Describe(ctx)
	if err != nil {
		return nil, err
	}
	return description.Info.NextActionTimes, nil
}

// ownSchedule refuses to touch a schedule that another program made.
func (c *Client) ownSchedule(ctx context.Context, name string) (client.ScheduleHandle, error) {
	handle := c.temporal.ScheduleClient().GetHandle(ctx, name)
	description, err := handle.Describe(ctx)
	if errors.As(err, new(*serviceerror.NotFound)) {
		return nil, run.Usagef("there is no schedule named %q", name)
	}
	if err != nil {
		return nil, err
	}
	if action, ok := description.Schedule.Action.(*client.ScheduleWorkflowAction); !ok || action.Workflow != runWorkflow {
		return nil, fmt.Errorf("the schedule %q is not pipeline's; choose another --name", name)
	}
	return handle, nil
}

// Trigger starts a schedule's run now, or after the one that is under way.
func (c *Client) Trigger(ctx context.Context, name string) error {
	handle, err := c.ownSchedule(ctx, name)
	if err != nil {
		return err
	}
	return handle.Trigger(ctx, client.ScheduleTriggerOptions{})
}

// Unschedule deletes a schedule. A run that is under way goes on.
func (c *Client) Unschedule(ctx context.Context, name string) error {
	handle, err := c.ownSchedule(ctx, name)
	if err != nil {
		return err
	}
	return handle.Delete(ctx)
}
