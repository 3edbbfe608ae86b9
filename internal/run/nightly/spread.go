package nightly

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"

	"paperpipe/internal/extract"
	"paperpipe/internal/run"
	"paperpipe/internal/storage/vfs"
	"paperpipe/paper"
	"paperpipe/stages/keyphrase"
)

// Kinds are the tasks of keyphrase that a worker can do. helper is as in Options.
func Kinds(helper []string) []run.Served { return []run.Served{scanKind, modelKind(helper)} }

// The papers in a worker's task: some minutes of a core's time at most. Each task costs a commit.
const (
	extractorTask = 20_000
	neuralTask    = 8 * batchSize
)

// From this attempt on, a worker takes it that a paper may have killed the last ones.
const isolateFrom = 3

// piece is a unit as it was done, and its outcome.
type piece struct {
	Unit    unit
	Outcome outcome
}

// spreadUnits has workers take the units through the model, and passes on their outcomes as they come.
func (j *Job) spreadUnits(ctx context.Context, plan *Plan, accept func(unit, outcome) error) error {
	size := cmp.Or(j.o.TaskPapers, neuralTask)
	if extract.Handles(j.o.Model) && j.o.Select == "" {
		size = cmp.Or(j.o.TaskPapers, extractorTask)
	}
	var units []unit
	err := j.cutUnits(ctx, plan, int64(size), func(whole unit) error {
		for u := whole; u.From < whole.To; u.From = u.To { // a backfill brings a stored part at a time
			u.To, u.Part = min(u.From+size, whole.To), j.newPart(j.today())
			units = append(units, u)
		}
		return nil
	})
	if err != nil {
		return err
	}
	task := func(i int) (unit, error) { return units[i], nil }
	return modelKind(nil).Spread(ctx, j.Run, j.o.portable(), len(units), task, func(_ int, pieces []piece) (err error) {
		for i := 0; i < len(pieces) && err == nil; i++ {
			err = accept(pieces[i].Unit, pieces[i].Outcome)
		}
		return err
	})
}

// portable returns the options with the paths among them made absolute.
func (o ModelOptions) portable() ModelOptions {
	for _, name := range []*string{&o.Model, &o.Select, &o.Encoder, &o.Vocabulary, &o.Exclude} {
		if _, err := os.Stat(*name); err == nil && !slices.Contains(keyphrase.Names(), *name) {
			*name, _ = vfs.Portable(*name)
		}
	}
	o.Frequencies = slices.Clone(o.Frequencies)
	for i, path := range o.Frequencies {
		o.Frequencies[i], _ = vfs.Portable(path)
	}
	o.Generator.Runtime = "" // each machine has its own
	return o
}

func modelKind(helper []string) run.Kind[ModelOptions, unit, []piece] {
	open := func(ctx context.Context, r *run.Run, o ModelOptions) (func(context.Context, *run.Run, unit) ([]piece, error), func(), error) {
		opened, err := openWorker(ctx, r, o, nil)
		if err != nil {
			return nil, nil, err
		}
		shared := sharedModel{opened.answerer, make(chan struct{}, opened.lanes)}
		return func(ctx context.Context, r *run.Run, u unit) ([]piece, error) {
			w := &worker{r, opened.model, opened.lanes, opened.wants, opened.concepts, shared}
			if r.Attempt >= isolateFrom && helper != nil {
				if err := w.isolate(helper, o); err != nil {
					return nil, err
				}
				defer w.close()
			}
			return w.doAll(ctx, u)
		}, opened.close, nil
	}
	return run.Kind[ModelOptions, unit, []piece]{Name: "keyphrase model", Open: open}
}

// doAll does the whole of a unit, in as many parts as that takes.
func (w *worker) doAll(ctx context.Context, u unit) (pieces []piece, err error) {
	stem := strings.TrimSuffix(string(u.Part), ".parquet")
	for u.From < u.To {
		out, err := w.do(ctx, u, func(int) {})
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, piece{u, out})
		u.From, u.Part = u.From+out.Done, part(fmt.Sprintf("%s-%d.parquet", stem, len(pieces)))
	}
	return pieces, nil
}

// sharedModel is a model that several tasks use, and that takes only so many batches at once.
type sharedModel struct {
	answerer
	lanes chan struct{}
}

func (m sharedModel) answer(ctx context.Context, papers []paper.Paper) ([]*answer, error) {
	m.lanes <- struct{}{}
	defer func() { <-m.lanes }()
	return m.answerer.answer(ctx, papers)
}

func (sharedModel) close() {}
