package keyphrase

import (
	"context"
	"encoding/hex"
	"errors"
	"io"
	"time"

	"paperpipe/internal/jobs"
	"paperpipe/internal/progress"
	"paperpipe/internal/staged"
	"paperpipe/internal/table"
	"paperpipe/internal/text"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// A generator sorts a batch by length, so a larger one wastes less; a smaller
// one loses less to an interrupt.
const batchSize = 128

// batch is some papers on their way through the model. Its lists run in parallel, but for phrases.
type batch struct {
	papers      []paper.Paper
	orders      []order
	rows        []table.Paper
	predictions []prediction
	phrases     []table.Keyphrase
}

func (j *job) keyphrase(ctx context.Context) error {
	return j.Phase("keyphrase", j.pending, func(meter *progress.Meter) error {
		parts := &partWriter{job: j}
		defer parts.discard()
		workers := j.StageWorkers(1)
		var writeErr error
		err := j.batches().
			Then(workers, j.repair).
			Then(j.model.workers(workers), j.predict).
			Then(workers, j.resolve).
			Each(ctx, func(b *batch) error {
				meter.Add(int64(len(b.rows)), len(b.rows))
				writeErr = parts.add(b)
				return writeErr
			})
		if writeErr != nil {
			return writeErr
		}
		// What reached the writer is good even if the model failed or the run was interrupted.
		return errors.Join(err, parts.commit())
	})
}

// batches streams the papers that have orders.
func (j *job) batches() pipeline.Stream[*batch] {
	return pipeline.From(func(ctx context.Context, emit func(*batch) error) error {
		orders, err := j.orders.Cursor()
		if err != nil {
			return err
		}
		var next order
		advance := func() error {
			record, err := orders()
			if err == nil {
				next = readOrder(record)
			}
			return err
		}
		b := &batch{}
		if err = advance(); err == nil {
			err = j.Staged(j.segments, 1, func(segment int) bool { return j.hasWork[segment] }).Each(ctx, func(rows jobs.Rows) error {
				for next.at < rows.First+jobs.Position(len(rows.Papers)) {
					b.papers, b.orders = append(b.papers, rows.Papers[next.at-rows.First]), append(b.orders, next)
					if len(b.papers) == batchSize {
						if err := emit(b); err != nil {
							return err
						}
						b = &batch{}
					}
					if err := advance(); err != nil {
						return err
					}
				}
				return nil
			})
		}
		if !errors.Is(err, io.EOF) { // the end of the orders
			return err
		}
		if len(b.papers) == 0 {
			return nil
		}
		return emit(b)
	})
}

// repair starts each paper's row. Tokenised text stays as it is, to be scored as it is.
func (j *job) repair(_ context.Context, b *batch) (*batch, error) {
	b.rows = make([]table.Paper, len(b.papers))
	for i := range b.papers {
		p, o := &b.papers[i], b.orders[i]
		hash := staged.TextHash(p)
		if !p.Tokenised {
			p.Title, p.Abstract = text.Repair(p.Title), text.Repair(p.Abstract)
		}
		b.rows[i] = table.Paper{
			ID: o.id, Title: p.Title, Abstract: p.Abstract, TextHash: hex.EncodeToString(hash[:]),
			Model: j.Metrics.Model, RunID: j.Metrics.RunID, Source: table.SourceOf(p),
			Lineage: table.Lineage{SourceID: p.ID, Origin: o.origin, Supersedes: o.supersedes},
		}
	}
	return b, nil
}

func (j *job) predict(ctx context.Context, b *batch) (_ *batch, err error) {
	b.predictions, err = j.model.predict(ctx, b.papers)
	return b, err
}

// resolve matches the model's phrases to the text and finishes the rows.
func (j *job) resolve(_ context.Context, b *batch) (*batch, error) {
	now := time.Now().UTC()
	for i := range b.rows {
		row, predicted := &b.rows[i], b.predictions[i]
		phrases := j.model.keyphrases(&b.papers[i], predicted)
		for _, k := range phrases {
			row.Keyphrases = append(row.Keyphrases, k.Phrase)
		}
		row.RawOutput, row.Truncated, row.InputTruncated = predicted.raw, predicted.truncated, predicted.inputCut
		row.ProcessedAt, row.Status = now, "ok"
		if len(phrases) == 0 {
			row.Status = "no_phrases"
		}
		b.phrases = append(b.phrases, table.Keyphrases(row, phrases)...)
	}
	return b, nil
}
