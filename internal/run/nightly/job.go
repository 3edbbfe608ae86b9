// Package nightly holds the phases of keyphrase, which gives papers their
// keyphrases and adds to an output folder only what it lacks. jobs.Keyphrase wires them.
//
//	scan:      read -> repair -> language -> staged records, numbered by arrival
//	plan:      new records and the stored rows that share their ids -> identity.Resolve -> orders, edits and rejects
//	edit:      edits that need no model -> stored parts; erased texts leave _work
//	keyphrase: units of orders -> model -> parts, committed one by one
//	tidy:      small parts -> larger ones; new parts and keys -> the ledger
//	score:     gold and stored phrases -> scores
package nightly

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/sinks/report"
)

// Job is one run's hold on an output folder: what earlier runs left there, and the next commit.
type Job struct {
	*run.Run
	o Options

	runs        runs
	state       state
	index       index
	blocked     run.BlockList
	blockDigest string // of the list as the plan left it
	quarantine  quarantine
	models      map[part]string // of the current parts
	lost        map[part]losses

	progress     *modelProgress // nil until there is a plan
	next         store.Change   // gathers until the next commit
	names, tasks int            // count the files that the run has named, and its tasks
	inDoubt      bool           // a commit failed, so no other may be tried
	closers      []func()
}

// modelProgress counts papers that are due for the model.
type modelProgress struct {
	due, done int64 // done are kept or rejected
	tally     tally
}

func (p *modelProgress) backlog() int64 { return p.due - p.done }

var errDeadline = errors.New("the deadline came")

// With takes the output folder, calls phases, and records how the run ended.
func With(ctx context.Context, o Options, phases func(*Job) error) (*report.Result, error) {
	if o.Prometheus != "" {
		if _, _, err := ownGauges(o.Prometheus); err != nil {
			return nil, err
		}
	}
	j, started := &Job{o: o, models: map[part]string{}, lost: map[part]losses{}}, time.Now().UTC()
	result, err := j.run(ctx, phases)
	if o.Prometheus != "" {
		if exportErr := j.exportSignals(ctx, started, err); exportErr != nil {
			return nil, errors.Join(err, exportErr)
		}
	}
	return result, err
}

func (j *Job) run(ctx context.Context, phases func(*Job) error) (_ *report.Result, err error) {
	if err := j.o.check(); err != nil {
		return nil, run.UsageError{Err: err}
	}
	if j.Run, err = run.Start(ctx, "keyphrase", j.o.Options); err != nil {
		return nil, err
	}
	defer j.close()
	j.Metrics.RunID = newRunID(j.Metrics.StartedAt)
	j.Metrics.Phrases, j.Metrics.Table = &metrics.Phrases{}, &metrics.Table{}
	numberOldInputs(j.Store.Manifest().Inputs)
	j.next.Settings, j.next.Inputs = j.Store.Manifest().Settings, j.Store.Manifest().Inputs
	if err := j.readRuns(); err != nil {
		return nil, err
	}
	if j.blocked, err = j.BlockList(j.o.Block, j.o.Unblock); err == nil {
		err = errors.Join(j.readQuarantine(), j.readState(), j.openIndex())
	}
	if err == nil {
		err = phases(j)
	}
	if err == nil {
		err = j.writeSignals()
	}
	switch {
	case err == nil:
		return j.Finish(j.next)
	case errors.Is(err, errDeadline) && j.progress == nil:
		return j.endUnplanned()
	}
	return nil, j.fail(ctx, err)
}

func newRunID(started time.Time) string {
	return started.Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:6])
}

func (j *Job) close() {
	for _, closer := range j.closers {
		closer()
	}
	j.index.close()
	j.Close()
}

// untilDeadline runs a phase that --deadline may stop, which then gives errDeadline.
func (j *Job) untilDeadline(ctx context.Context, phase func(context.Context) error) error {
	if j.o.Deadline.IsZero() {
		return phase(ctx)
	}
	timed, cancel := context.WithDeadlineCause(ctx, j.o.Deadline, errDeadline)
	defer cancel()
	err := phase(timed)
	if ctx.Err() == nil && timed.Err() != nil && (errors.Is(err, context.DeadlineExceeded) || err != nil && j.progress == nil) {
		return errDeadline
	}
	return err
}

// Model is a loaded model.
type Model struct{ *worker }

// LoadModel opens the model, which the job closes.
func (j *Job) LoadModel(ctx context.Context) (m Model, err error) {
	err = j.untilDeadline(ctx, func(ctx context.Context) error {
		return j.Phase("load", 0, func(*progress.Meter) error {
			o := j.o.ModelOptions
			o.Generator.NameOnly = j.Distributed() && o.Generator.Device == "cuda" // the workers have the GPUs
			if m.worker, err = openWorker(ctx, j.Run, o, j.o.wrap); err != nil {
				return err
			}
			j.closers = append(j.closers, func() { m.close() })
			j.Metrics.Model, j.next.Settings = m.model, j.o.manifestSettings(m.model)
			return nil
		})
	})
	return m, err
}
