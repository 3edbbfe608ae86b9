package corpus

import (
	"cmp"
	"context"
	"fmt"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/pipeline"
	"paperpipe/stages"
)

// Sort records open with a hash of this length: enough that no two ids or texts share it.
const hashBytes = 16

func (d *decider) blockedIDs(ctx context.Context) error {
	if len(d.rules.Blocked.IDs) == 0 {
		return nil
	}
	for n, s := range d.segments {
		updates, err := d.Updates(ctx, s)
		if err != nil {
			return err
		}
		for i := range updates {
			if !updates[i].Deletion && d.rules.Blocked.Has(new(updates[i].Key())) {
				d.result.Erased[n] = true
			}
		}
	}
	return d.EachKey(ctx, d.segments, func(at run.Position, k *staged.Key) error {
		if d.rules.Blocked.Has(k) {
			d.result.Erased[at.Segment()] = true
			return d.reject(at, "blocked", run.BlockedDetail)
		}
		return nil
	})
}

// eachResult computes something from the text of every paper that is still kept, in parallel, and visits the results in order.
func eachResult[T any](ctx context.Context, d *decider, compute func(title, abstract string) T,
	visit func(run.Position, *T) error,
) error {
	type results struct {
		run.Rows
		values []T
	}
	workers, changeAt := d.StageWorkers(1), d.changesInOrder()
	skipped := d.dropped.clone() // visit drops more meanwhile
	return pipeline.Map(d.Staged(d.segments, workers, nil), workers, func(_ context.Context, rows run.Rows) (results, error) {
		values := make([]T, len(rows.Papers))
		for i := range rows.Papers {
			if p := &rows.Papers[i]; !skipped.has(rows.First + run.Position(i)) {
				values[i] = compute(p.Title, p.Abstract)
			}
		}
		return results{rows, values}, nil
	}).Each(ctx, func(r results) error {
		for i := range r.values {
			at := r.First + run.Position(i)
			if skipped.has(at) {
				continue
			}
			c, err := changeAt(at)
			if c.title != "" {
				r.values[i] = compute(c.title, r.Papers[i].Abstract)
			}
			if err := cmp.Or(err, visit(at, &r.values[i])); err != nil {
				return err
			}
		}
		return nil
	})
}

func (d *decider) contaminated(ctx context.Context) error {
	if len(d.rules.unseen) == 0 {
		return nil
	}
	index, err := d.IndexTestSets(ctx, d.rules.unseen)
	if err != nil {
		return err
	}
	match := func(title, abstract string) string { detail, _ := index.Match(title, abstract); return detail }
	return eachResult(ctx, d, match, func(at run.Position, detail *string) error {
		if *detail == "" {
			return nil
		}
		return d.reject(at, "contaminated", *detail)
	})
}

// sortTexts takes every paper, dropped or not, so that it shares nothing with the checks that run beside it.
func (d *decider) sortTexts(ctx context.Context, texts *spill.Sorter) error {
	if d.rules.Dedup == DedupNone {
		return nil
	}
	var record []byte
	return d.EachKey(ctx, d.segments, func(at run.Position, k *staged.Key) error {
		record = at.Append(append(record[:0], k.Hash[:]...))
		return texts.Add(record)
	})
}

func (d *decider) exactCopies(ctx context.Context, texts *spill.Sorter) error {
	if d.rules.Dedup == DedupNone {
		return nil
	}
	// A paper with a new title is sorted again, in a record that is a byte longer.
	err := d.changes.Each(func(record []byte) error {
		if hash := spill.Fields(record[8:])[2]; hash != "" {
			return texts.Add(append(run.PositionIn(record).Append([]byte(hash)), 0))
		}
		return nil
	})
	if err != nil {
		return err
	}
	var text [hashBytes]byte
	var first run.Position
	return texts.EachUntil(ctx, func(record []byte) error {
		switch at := run.PositionIn(record[hashBytes:]); {
		case d.dropped.has(at), d.retitled.has(at) && len(record) == hashBytes+8:
		case [hashBytes]byte(record) == text:
			return d.rejectTwin(at, first, "duplicate", "has the same text as")
		default:
			text, first = [hashBytes]byte(record), at
		}
		return nil
	})
}

func (d *decider) nearCopies(ctx context.Context) error {
	if d.rules.Dedup != DedupNear {
		return nil
	}
	finder, err := stages.NewNearCopies(d.TempDir(), d.SortMemory()*3/2)
	if err != nil {
		return err
	}
	defer finder.Close()
	err = eachResult(ctx, d, stages.NewSketch, func(at run.Position, s *stages.Sketch) error {
		return finder.Add(uint64(at), s)
	})
	if err != nil {
		return err
	}
	return finder.Each(ctx, func(at, twin uint64, similarity float64) error {
		relation := fmt.Sprintf("is about %.0f%% the same as", 100*similarity)
		return d.rejectTwin(run.Position(at), run.Position(twin), "near_duplicate", relation)
	})
}
