// Package run holds what every job shares: its options, its hold on the output
// folder, its phases and metrics, and the scan that stages its input. The phases
// of each job are in the packages below.
package run

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log/slog"
	"slices"
	"time"

	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sinks/report"
	"paperpipe/sources"
)

// Options are the settings that all jobs have.
type Options struct {
	Inputs     []string
	Fields     map[string]string // the field map
	Encoding   string            // of text without a byte-order mark; UTF-8 if empty
	RecordList string            // the path of the list of records in a JSON document that wraps them
	Output     string
	Workers    int
	Memory     int64
	Seed       uint64
	Limit      int64 // records to read; 0 for all
	MinRecords int64 // an input with fewer fails the run

	Lease    time.Duration // of an output in a bucket
	Executor Executor      // a cluster; without one, every task is done in this process

	Stdin   io.Reader
	Console *progress.Console

	// Tests set these, to fail disk operations and to cut a small input into many tasks.
	Fault          func(op, path string) error
	SegmentRecords int
}

type optionsKey struct{}

// WithOptions returns a context from which the jobs of package jobs take their common
// options. It is how the command passes what their own options lack: its console and its cluster.
func WithOptions(ctx context.Context, o Options) context.Context {
	return context.WithValue(ctx, optionsKey{}, o)
}

// OptionsIn returns what WithOptions was given.
func OptionsIn(ctx context.Context) (o Options, found bool) {
	o, found = ctx.Value(optionsKey{}).(Options)
	return o, found
}

// UsageError is a mistake in the command line or the config, which running again will not cure.
type UsageError struct{ Err error }

func (e UsageError) Error() string { return e.Err.Error() }
func (e UsageError) Unwrap() error { return e.Err }

// Usagef returns a UsageError.
func Usagef(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Named makes a UsageError of an error that says a path the user gave is wrong.
func Named(err error) error {
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, sources.ErrUsage) || errors.Is(err, vfs.ErrScheme) {
		return UsageError{err}
	}
	return err
}

// Run is a job in progress.
type Run struct {
	Options
	Log     *slog.Logger
	Store   *store.Store // nil when there is no Output
	Sources []*sources.Input
	Metrics metrics.Metrics
	Times   *timing.Sheet // of the stages of the phase in hand; nil on a worker
	Attempt int           // on a worker, at the task in hand, from 1

	ctx        context.Context // ends the hashing of an input
	scratch    *vfs.Scratch    // unless the output is on disk
	atOnce     int             // on a worker, the tasks that share it
	discovered []*sources.Input
}

// Start finds the inputs and takes the output folder. The caller must Close the run.
func Start(ctx context.Context, job string, o Options) (*Run, error) {
	r := &Run{Options: o, ctx: ctx, Log: o.Console.Logger(), Times: new(timing.Sheet), Metrics: metrics.Metrics{
		FormatVersion: metrics.Version, Job: job, Problems: []string{}, StartedAt: time.Now().UTC(),
		Records: metrics.Records{Rejected: map[string]int64{}},
	}}
	if o.Output == "" || vfs.IsURL(o.Output) {
		var err error
		if r.scratch, err = vfs.NewScratch(); err != nil {
			return nil, err
		}
	}
	open := func() (err error) {
		if o.Output != "" {
			r.Store, err = store.Open(o.Output, store.Options{Job: job, Log: r.Log, Lease: o.Lease, Interrupt: ctx.Done(), Fault: o.Fault})
		}
		return err
	}
	discover := func() (err error) {
		r.Sources, err = r.Discover(ctx, o.Inputs, o.Fields)
		return err
	}
	// A mistyped input should leave no folder behind, but a pipe is spooled into that folder.
	steps := []func() error{discover, open}
	if r.scratch == nil && slices.ContainsFunc(o.Inputs, sources.Spools) {
		slices.Reverse(steps)
	}
	for _, step := range steps {
		if err := step(); err != nil {
			r.Close()
			return nil, err
		}
	}
	return r, nil
}

// Discover finds the inputs under some paths.
func (r *Run) Discover(ctx context.Context, paths []string, fields map[string]string) ([]*sources.Input, error) {
	inputs, err := sources.Discover(ctx, paths, r.sourceOptions(fields))
	r.discovered = append(r.discovered, inputs...)
	return inputs, Named(err)
}

func (r *Run) sourceOptions(fields map[string]string) sources.Options {
	o := sources.Options{Fields: fields, Encoding: r.Encoding, RecordList: r.RecordList, TempDir: r.TempDir(), Memory: r.SortMemory(), Stdin: r.Stdin, Log: r.Log}
	if r.Output != "" {
		o.Exclude = []string{r.Output}
	}
	return o
}

// Close releases the output folder.
func (r *Run) Close() {
	sources.Cleanup(r.discovered)
	_ = r.scratch.Close()
	if r.Store == nil {
		return
	}
	if err := r.Store.Close(); err != nil {
		r.Log.Warn("could not tidy the output folder", "error", err)
	}
}

// TempDir is where the run spills to disk.
func (r *Run) TempDir() string {
	if r.scratch != nil {
		return r.scratch.Dir
	}
	return store.TempDir(r.Output)
}

// SortMemory is the budget of one sort. Up to three are alive at once, beside
// the batches in flight and the garbage collector's slack.
func (r *Run) SortMemory() int64 { return r.Memory / 6 }

// Phase runs and times one step, showing progress towards total.
func (r *Run) Phase(name string, total int64, step func(*progress.Meter) error) (err error) {
	meter := r.Console.Start(name, total)
	defer func() {
		took := meter.Stop()
		r.Metrics.Phases = append(r.Metrics.Phases, metrics.Phase{Name: name, Seconds: took.Seconds(), Stages: r.Times.Take()})
		if err == nil {
			r.Log.Info(name+" done", "took", took.Round(time.Millisecond))
		}
	}()
	return step(meter)
}

// Partial records a problem that the run works around, and that gives it exit code 3.
func (r *Run) Partial(problem string) {
	r.Log.Warn(problem)
	r.Metrics.Problems = append(r.Metrics.Problems, problem)
}

// CheckMinRecords fails if too few records have been read. Call it before anything is published.
func (r *Run) CheckMinRecords() error {
	if read := r.Metrics.Records.Read; read < r.MinRecords {
		return fmt.Errorf("the input has %d records and --min-records is %d, so the output was left as it is; check that the download is complete", read, r.MinRecords)
	}
	return nil
}

// Finish publishes the run's last change together with its metrics and report.
func (r *Run) Finish(change store.Change) (*report.Result, error) {
	m := &r.Metrics
	if n := m.Records; n.Read != n.Kept+n.Skipped+n.TotalRejected() {
		return nil, fmt.Errorf("records do not add up (%+v); this is a bug in pipeline", n)
	}
	if err := r.CheckMinRecords(); err != nil {
		return nil, err
	}
	m.Seconds = time.Since(m.StartedAt).Seconds()
	result := &report.Result{Metrics: *m, Output: vfs.Display(r.Output)}
	if r.Store == nil {
		return result, nil
	}
	result.Tasks, result.Files = r.Store.Tasks(), r.Store.After(change)
	result.Log, result.Locate = r.Log, func(f store.File) (string, error) {
		if i := slices.IndexFunc(change.Add, func(added store.File) bool { return added.Path == f.Path }); i >= 0 {
			f = change.Add[i] // still under _work
		}
		return r.Store.Path(f), nil
	}
	encoded, err := json.MarshalIndent(result.Metrics, "", "  ")
	if err != nil {
		return nil, err
	}
	page, err := result.HTML(change.Settings, change.Inputs)
	if err != nil {
		return nil, err
	}
	change.Summaries = map[string][]byte{store.MetricsFile: append(encoded, '\n'), store.ReportFile: page}
	if err := r.Store.Publish(change); err != nil {
		return nil, err
	}
	return result, r.Store.Prune()
}

// FinishWith is Finish for a job that reads its input without a scan, and whose
// files replace all that the folder held.
func (r *Run) FinishWith(files []store.File, settings map[string]any) (*report.Result, error) {
	if r.Store == nil {
		return r.Finish(store.Change{})
	}
	change := r.Store.Replace(files)
	change.Settings = settings
	var err error
	if change.Inputs, err = r.DescribeAll(r.Sources); err != nil {
		return nil, err
	}
	return r.Finish(change)
}
