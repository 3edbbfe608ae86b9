package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/cluster"
	"paperpipe/internal/run/corpus"
	"paperpipe/internal/run/nightly"
)

func newWorker() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker",
		Short: "Do the tasks of runs that use --executor temporal, and scheduled runs",
		Long: `Serve a Temporal task queue until stopped. A worker keeps nothing of its own, so
workers may come and go during a run. Each must reach the run's input, output and
model by the same paths. It gets only the tasks of runs of its own build.`,
		Example: `  temporal server start-dev &
  pipeline worker &
  pipeline run prep --input s3://papers/dumps/ --output s3://papers/corpus --executor temporal`,
		Args: noArgs,
	}
	var w run.Worker
	machine := machineFlags(cmd, &w.Options)
	define(cmd, "tasks", "N", "", "tasks to do at once; 1 suits a neural model (default: one a core, memory allowing)", count(1, maxWorkers, into(&w.Tasks)))
	temporal := newTemporalFlags(cmd)
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if err := machine.apply(); err != nil {
			return err
		}
		self, err := os.Executable()
		if err != nil {
			return err
		}
		w.Kinds = slices.Concat(corpus.Kinds, nightly.Kinds(helperCommand()))
		client, err := temporal.dial(cmd.Context(), w.Options.Console.Logger())
		if err != nil {
			return err
		}
		defer client.Close()
		return client.Serve(cmd.Context(), &w, launcher(self, temporal, cmd.ErrOrStderr()))
	}
	return cmd
}

// launcher runs a scheduled command as a process of its own, which thus behaves just as it would under cron.
func launcher(self string, temporal *temporalFlags, log io.Writer) cluster.Launcher {
	return func(ctx context.Context, args []string) (string, bool, error) {
		if err := checkScheduled(args); err != nil {
			return "", false, err
		}
		var summary bytes.Buffer
		var last lastLine
		run := exec.CommandContext(ctx, self, slices.Concat([]string{"run"}, args, []string{"--executor=temporal"}, temporal.args())...)
		run.Stdout, run.Stderr = &summary, io.MultiWriter(log, &last)
		run.Cancel = func() error { return run.Process.Signal(syscall.SIGTERM) }
		err := run.Run()
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			again := exit.ExitCode() != exitUsage && exit.ExitCode() != exitPartial
			return "", again, fmt.Errorf("%w: %s", exit, last.String())
		}
		return summary.String(), true, err
	}
}

// lastLine keeps the end of what is written to it.
type lastLine struct{ tail []byte }

func (l *lastLine) Write(p []byte) (int, error) {
	l.tail = append(l.tail, p...)
	l.tail = l.tail[max(0, len(l.tail)-4096):]
	return len(p), nil
}

func (l *lastLine) String() string {
	text := strings.TrimSpace(string(l.tail))
	return text[strings.LastIndexByte(text, '\n')+1:]
}
