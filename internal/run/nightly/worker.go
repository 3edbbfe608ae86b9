package nightly

import (
	"context"
	"errors"
	"fmt"
	"time"

	"paperpipe/internal/run"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// worker turns units into parts. It never publishes.
type worker struct {
	run      *run.Run // for its store, its log and its number of workers
	model    string
	lanes    int  // batches in the model at once
	wants    int  // papers that a batch should have, if that is more than a block
	concepts bool // the model has a vocabulary
	answerer
}

func openWorker(ctx context.Context, r *run.Run, o ModelOptions, wrap func(predictFunc) predictFunc) (*worker, error) {
	m, err := o.Open(ctx, r)
	if err != nil {
		return nil, err
	}
	wants, predict := 0, m.Predict
	if m.PreferredBatch() > batchSize {
		wants = m.PreferredBatch()
	}
	if wrap != nil {
		predict = wrap(predict)
	}
	return &worker{r, m.Name(), m.Workers(r.StageWorkers(1)), wants, o.Vocabulary != "", inProcess{m, predict}}, nil
}

// outcome is what came of a unit.
type outcome struct {
	Done   int          // how many of its orders, from the first, were kept or failed
	Failed []int        // which of those failed
	Files  []store.File // sealed; none if nothing was kept
	Tally  tally
}

// batch is some papers on their way through the model. Its lists run in parallel.
type batch struct {
	orders  []staged.Row
	papers  []paper.Paper
	answers []*answer // nil where the model failed
}

// do works through a unit until it ends, partAge has passed, ctx ends or the model
// breaks. In the last two cases it returns what was done along with the error.
func (w *worker) do(ctx context.Context, u unit, progress func(papers int)) (outcome, error) {
	if u.Model != w.model {
		return outcome{}, fmt.Errorf("the plan is for the model %s, and this process has %s", u.Model, w.model)
	}
	task := w.run.Store.Task(string(u.Part), nil)
	defer task.Discard()
	part, err := createPart(task, u.Part, w.concepts)
	if err != nil {
		return outcome{}, err
	}
	var out outcome
	var writeErr error
	answered := timing.Map(w.run.Times, "model", w.batches(u), w.lanes, w.predict)
	stopped := timing.Each(ctx, w.run.Times, "write parts", answered, func(b *batch) error {
		progress(len(b.orders))
		writeErr = out.add(part, u, b)
		return writeErr
	})
	if writeErr != nil {
		return outcome{}, writeErr
	}
	if out.Tally.Papers == 0 {
		return out, stopped
	}
	defer w.run.Times.Since("commit", time.Now())
	if err := part.close(); err != nil {
		return outcome{}, err
	}
	if err := task.Seal(); err != nil {
		return outcome{}, err
	}
	out.Files = task.Files()
	return out, stopped
}

func (w *worker) batches(u unit) pipeline.Stream[*batch] {
	return timing.From(w.run.Times, "read", func(ctx context.Context, emit func(*batch) error) error {
		start, errAge := time.Now(), errors.New("the part is due")
		var held []staged.Row
		err := u.each(ctx, w.run.Store, func(orders []staged.Row) error {
			if held = append(held, orders...); len(held) < w.wants {
				return nil
			}
			orders, held = held, nil
			if err := emit(newBatch(orders)); err != nil || time.Since(start) < partAge {
				return err
			}
			return errAge
		})
		switch {
		case errors.Is(err, errAge):
			return nil
		case err == nil && len(held) > 0:
			return emit(newBatch(held))
		}
		return err
	})
}

func newBatch(orders []staged.Row) *batch {
	b := &batch{orders: orders, papers: make([]paper.Paper, len(orders))}
	for i := range orders {
		b.papers[i] = orders[i].Paper
	}
	return b
}

// add writes a batch's rows.
func (out *outcome) add(w *partWriter, u unit, b *batch) error {
	now := time.Now().UTC()
	rows := make([]table.Paper, 0, len(b.orders))
	var phrases []table.Keyphrase
	var concepts []table.Concept
	for i, a := range b.answers {
		if a == nil {
			out.Failed = append(out.Failed, out.Done+i)
			continue
		}
		o := &b.orders[i]
		row := table.Paper{
			Title: o.Title, Abstract: o.Abstract, Status: a.status(), Truncated: a.Truncated, InputTruncated: a.InputCut,
			Model: u.Model, RunID: u.RunID, ProcessedAt: now,
		}
		describe(&row, o)
		if a.Generated {
			row.RawOutput = &a.Raw
		}
		for _, k := range a.Phrases {
			row.Keyphrases = append(row.Keyphrases, k.Phrase)
		}
		for rank, c := range a.Concepts {
			concepts = append(concepts, table.Concept{ID: row.ID, ConceptID: c.ID, Label: c.Label, Rank: int32(rank + 1), Score: c.Score})
		}
		rows, phrases = append(rows, row), append(phrases, table.Keyphrases(&row, a.Phrases)...)
		out.Tally.count(a, o.Part != "")
	}
	out.Done += len(b.orders)
	if w.concepts != nil {
		if err := w.concepts.Write(concepts); err != nil {
			return err
		}
	}
	return errors.Join(w.papers.Write(rows), w.phrases.Write(phrases))
}
