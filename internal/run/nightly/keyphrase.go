// Package nightly gives papers their keyphrases, adding to an output folder
// only what it lacks.
//
//	scan:      read -> language -> staged papers and keys
//	plan:      new keys and the stored papers that share their ids -> what is new, revised or done
//	amend:     withdrawals and later dates -> stored parts
//	keyphrase: units of due papers -> repair -> model -> restore, locate -> parts, committed one by one
//	tidy:      small parts -> larger ones; new parts and keys -> the ledger
//	score:     gold and stored phrases -> scores
package nightly

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/score"
	"paperpipe/internal/storage/store"
	"paperpipe/sinks/report"
	"paperpipe/sources"
	"paperpipe/stages"
)

// Options are keyphrase's settings; see the flags of the same names.
type Options struct {
	run.Options
	ModelOptions
	Language   string
	Keep       []string
	Backfill   bool
	Rollback   bool
	Block      []string
	Unblock    []string
	Protocol   score.Protocol
	Deadline   time.Time // zero for none
	Prometheus string
	TaskPapers int // with an Executor; 0 leaves it to the model

	// Helper is a command that calls Serve. If the last run was killed, the model runs there.
	Helper []string

	wrap func(predictFunc) predictFunc // tests make the model fail with it
}

// job is one run of keyphrase. Each phase fills in what the next needs.
type job struct {
	*run.Run
	o      Options
	worker *worker

	// What earlier runs left.
	history    history
	state      state
	index      index
	blocked    run.BlockList
	quarantine quarantine

	inputs   []run.Scanned
	segments []*segment
	todo
	tally tally

	next         store.Change // gathers until the next commit
	names, tasks int          // count the files that the run has named, and its tasks
	unsteady     bool         // a commit failed, so no other may be tried
}

var errDeadline = errors.New("the deadline came")

// Run runs keyphrase.
func Run(ctx context.Context, o Options) (*report.Result, error) {
	if o.Prometheus != "" {
		if _, _, err := ownGauges(o.Prometheus); err != nil {
			return nil, err
		}
	}
	j := &job{o: o}
	started := time.Now().UTC()
	result, err := j.run(ctx)
	if o.Prometheus != "" {
		if exportErr := j.exportSignals(ctx, started, err); exportErr != nil {
			return nil, errors.Join(err, exportErr)
		}
	}
	return result, err
}

func (j *job) run(ctx context.Context) (_ *report.Result, err error) {
	if err := j.o.check(); err != nil {
		return nil, run.UsageError{Err: err}
	}
	if j.Run, err = run.Start(ctx, "keyphrase", j.o.Options); err != nil {
		return nil, err
	}
	defer j.close()
	j.Metrics.RunID = j.Metrics.StartedAt.Format("20060102T150405Z-") + strings.ToLower(rand.Text()[:6])
	j.Metrics.Phrases, j.Metrics.Table = &metrics.Phrases{}, &metrics.Table{}
	j.next.Settings, j.next.Inputs = j.Store.Manifest().Settings, j.Store.Manifest().Inputs
	j.todo = newTodo(j.Run)
	if err := j.readHistory(); err != nil {
		return nil, err
	}

	timed := ctx
	if !j.o.Deadline.IsZero() {
		var cancel context.CancelFunc
		timed, cancel = context.WithDeadlineCause(ctx, j.o.Deadline, errDeadline)
		defer cancel()
	}
	if err := inTurn(timed, j.load, j.scan, j.rollBack, j.plan); err != nil {
		if ctx.Err() == nil && timed.Err() != nil {
			return j.endUnplanned()
		}
		return nil, j.fail(ctx, err)
	}
	model := func(context.Context) error { return j.keyphrase(timed) }
	if err := inTurn(ctx, j.writeRejects, j.amend, model, j.tidy, j.score, j.writeSignals); err != nil {
		return nil, j.fail(ctx, err)
	}
	return j.Finish(j.next)
}

func inTurn(ctx context.Context, steps ...func(context.Context) error) error {
	for _, step := range steps {
		if err := step(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (o *Options) check() (err error) {
	if o.Language, err = stages.ParseLanguage(o.Language); err != nil {
		return err
	}
	if len(o.Keep) > 0 {
		fields := map[string]string{}
		maps.Copy(fields, o.Fields)
		for _, argument := range o.Keep {
			name, path, err := sources.Keep(argument)
			if err != nil {
				return err
			}
			fields[name] = path
		}
		o.Fields = fields
	}
	return o.options().Validate()
}

func (j *job) close() {
	j.todo.close()
	j.index.close()
	if j.worker != nil {
		j.worker.close()
	}
	j.Close()
}

func (j *job) load(ctx context.Context) (err error) {
	if j.blocked, err = j.BlockList(j.o.Block, j.o.Unblock); err != nil {
		return err
	}
	if err := errors.Join(j.readQuarantine(), j.readState(), j.openIndex()); err != nil {
		return err
	}
	return j.Phase("load", 0, func(*progress.Meter) error {
		o := j.o.ModelOptions
		o.Generator.NameOnly = j.Executor != nil && o.Generator.Device == "cuda" // the workers have the GPUs
		if j.worker, err = openWorker(ctx, j.Run, o, j.o.wrap); err != nil {
			return err
		}
		j.Metrics.Model, j.next.Settings = j.worker.model, j.o.settings(j.worker.model)
		maps.Copy(j.next.Settings, map[string]any{"language": j.o.Language, "limit": j.Limit, "field": j.Fields})
		return nil
	})
}

func (j *job) scan(ctx context.Context) (err error) {
	if j.inputs, err = scanKind.Scan(ctx, j.Run, j.o.Language); err != nil {
		return err
	}

	// The manifest lists what every run has read, each content of a name once.
	type identity struct{ name, sha256 string }
	now := map[identity]bool{}
	for _, in := range j.inputs {
		now[identity{in.Name, in.SHA256}] = true
	}
	j.next.Inputs = slices.DeleteFunc(slices.Clone(j.next.Inputs), func(in store.Input) bool {
		return now[identity{in.Name, in.SHA256}]
	})
	for _, in := range j.inputs {
		j.next.Inputs = append(j.next.Inputs, in.Input)
	}
	return j.listSegments()
}
