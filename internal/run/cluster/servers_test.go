//go:build servers

package cluster

import (
	"bytes"
	"context"
	"flag"
	"fmt"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"
	"google.golang.org/protobuf/proto"

	"paperpipe/internal/run"
	"paperpipe/internal/run/cluster/clustertest"
	jt "paperpipe/internal/run/jobstest"
	"paperpipe/internal/storage/store"
)

var everyTask = flag.Bool("every-task", false, "run all 100,000 activities, which takes the development server a long time")

// The phase is the real one, over 100,000 tasks. Only its last group runs its
// activities: each of the others would have the same history, and here just notes its span.
func TestServersHistoryStaysBounded(t *testing.T) {
	const tasks, mostEvents, mostBytes = 100_000, 2_500, 1 << 20 // Temporal warns at 10,240 events or 10 MB
	server := clustertest.StartTemporal(t)
	c, err := Dial(t.Context(), Connection{Address: server.Address, Namespace: "default", Queue: "many"}, "", slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	defer c.Close()

	var done, runs sync.Map
	note := func(ctx workflow.Context) {
		if e := workflow.GetInfo(ctx).WorkflowExecution; !workflow.IsReplaying(ctx) {
			runs.Store(e.RunID, e.ID)
		}
	}
	w := worker.New(c.temporal, c.taskQueue(), worker.Options{DeadlockDetectionTimeout: time.Minute})
	w.RegisterWorkflowWithOptions(func(ctx workflow.Context, s span) error {
		note(ctx)
		return phase(ctx, s)
	}, workflow.RegisterOptions{Name: phaseWorkflow})
	w.RegisterWorkflowWithOptions(func(ctx workflow.Context, s span) error {
		if s.To == tasks || *everyTask {
			note(ctx)
			return group(ctx, s)
		}
		if s.To-s.From != groupTasks {
			t.Errorf("a group of tasks %d to %d", s.From, s.To)
		}
		for i := s.From; i < s.To; i++ {
			done.Store(i, true)
		}
		return nil
	}, workflow.RegisterOptions{Name: groupWorkflow})
	w.RegisterActivityWithOptions(func(_ context.Context, s span) error {
		done.Store(s.From, true)
		return nil
	}, activity.RegisterOptions{Name: taskActivity})
	if err := w.Start(); err != nil {
		t.Fatal(err)
	}
	defer w.Stop()

	batch := run.Batch{Job: "prep", Kind: "prep scan", ID: "many", Output: "s3://" + strings.Repeat("x", 100), Tasks: tasks, Key: make([]byte, 32)}
	if err := (Executor{c, time.Minute}).Execute(t.Context(), batch); err != nil {
		t.Fatal(err)
	}
	for i := range tasks {
		if _, ok := done.Load(i); !ok {
			t.Fatalf("task %d was left out", i)
		}
	}
	histories := 0
	for run, id := range runs.Range {
		events, size := server.History(t, id.(string), run.(string)), 0
		for _, e := range events {
			size += proto.Size(e)
		}
		t.Logf("%s: %d events, %d bytes", id, len(events), size)
		if histories++; len(events) > mostEvents || size > mostBytes {
			t.Errorf("the history of %s is too long", id)
		}
	}
	if histories < tasks/groupTasks/phaseGroups+1 {
		t.Errorf("only %d histories", histories)
	}
}

// taskCounter counts the tasks that a worker starts.
type taskCounter struct{ atomic.Int64 }

func (c *taskCounter) Write(line []byte) (int, error) {
	if bytes.Contains(line, []byte("task started")) {
		c.Add(1)
	}
	return len(line), nil
}

func TestServersGiveTasksOnlyToTheirBuild(t *testing.T) {
	server := clustertest.StartTemporal(t)
	ctx, stop := context.WithCancel(t.Context())
	var workers sync.WaitGroup
	started, clients := map[string]*taskCounter{"old": {}, "new": {}}, map[string]*Client{}
	for build, counter := range started {
		c, err := Dial(ctx, Connection{Address: server.Address, Namespace: "default", Queue: "shared"}, build, slog.New(slog.NewTextHandler(counter, nil)))
		jt.Must(t, err)
		defer c.Close()
		clients[build] = c
		workers.Go(func() { _ = c.Serve(ctx, &run.Worker{Tasks: 2}, nil) })
	}
	defer func() { stop(); workers.Wait() }()

	for build, tasks := range map[string]int{"old": 5, "new": 12} {
		batch := run.Batch{FormatVersion: run.BatchVersion, Kind: "any", ID: build, Output: t.TempDir(), Tasks: tasks}
		for i := range tasks { // a task that has its result succeeds at once
			jt.Write(t, store.NotePath(batch.Output, fmt.Sprint(build, ".result-", i)), nil)
		}
		jt.Must(t, Executor{clients[build], time.Minute}.Execute(ctx, batch))
	}
	if old, next := started["old"].Load(), started["new"].Load(); old != 5 || next != 12 {
		t.Errorf("the old worker started %d tasks and the new one %d", old, next)
	}
}
