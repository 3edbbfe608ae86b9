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
	"paperpipe/stages"
)

// worker turns units into parts. It never publishes.
type worker struct {
	run   *run.Run // for its store, its log and its number of workers
	model string
	lanes int // batches in the model at once
	wants int // papers that a batch should have, if that is more than a block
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
	return &worker{r, m.Name(), m.Workers(r.StageWorkers(1)), wants, inProcess{m, predict}}, nil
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
	orders  []staged.Order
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
	part, err := createPart(task, u.Part)
	if err != nil {
		return outcome{}, err
	}
	var out outcome
	var writeErr error
	repaired := timing.Map(w.run.Times, "repair", w.batches(u), w.run.StageWorkers(1), repair)
	answered := timing.Map(w.run.Times, "model", repaired, w.lanes, w.predict)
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
		var held []staged.Order
		err := u.each(ctx, w.run.Store, func(orders []staged.Order) error {
			if held = append(held, orders...); len(held) < w.wants {
				return nil
			}
			orders, held = held, nil
			if err := emit(&batch{orders: orders}); err != nil || time.Since(start) < partAge {
				return err
			}
			return errAge
		})
		switch {
		case errors.Is(err, errAge):
			return nil
		case err == nil && len(held) > 0:
			return emit(&batch{orders: held})
		}
		return err
	})
}

// repair leaves tokenised text as it is, to be scored as it is.
func repair(_ context.Context, b *batch) (*batch, error) {
	b.papers = make([]paper.Paper, len(b.orders))
	for i, o := range b.orders {
		if !o.Tokenised && !o.Repaired {
			o.Title, o.Abstract = stages.RepairText(o.Title), stages.RepairText(o.Abstract)
		}
		b.papers[i] = o.Paper
	}
	return b, nil
}

// add writes a batch's rows.
func (out *outcome) add(w *partWriter, u unit, b *batch) error {
	now := time.Now().UTC()
	rows := make([]table.Paper, 0, len(b.orders))
	var phrases []table.Keyphrase
	for i, a := range b.answers {
		if a == nil {
			out.Failed = append(out.Failed, out.Done+i)
			continue
		}
		p, o := &b.papers[i], &b.orders[i]
		row := table.Paper{
			ID: o.StoreAs, Title: p.Title, Abstract: p.Abstract, TextHash: o.TextHash, Status: "ok",
			Truncated: a.Truncated, InputTruncated: a.InputCut, Model: u.Model, RunID: u.RunID, ProcessedAt: now,
			Source: table.SourceOf(p), Carried: table.CarriedOf(p),
			Lineage: table.Lineage{SourceID: p.ID, Origin: o.Origin, Supersedes: o.Supersedes},
		}
		if a.Generated {
			row.RawOutput = &a.Raw
		}
		for _, k := range a.Phrases {
			row.Keyphrases = append(row.Keyphrases, k.Phrase)
		}
		if len(a.Phrases) == 0 {
			row.Status = "no_phrases"
		}
		rows, phrases = append(rows, row), append(phrases, table.Keyphrases(&row, a.Phrases)...)
		out.Tally.count(a, o.Replaces != "")
	}
	out.Done += len(b.orders)
	return errors.Join(w.papers.Write(rows), w.phrases.Write(phrases))
}
