package corpus

import (
	"context"
	"encoding/binary"
	"fmt"

	"github.com/zeebo/xxh3"
	"golang.org/x/sync/errgroup"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/spill"
	"paperpipe/internal/storage/staged"
	"paperpipe/pipeline"
	"paperpipe/stages"
)

// Sort records open with this much of a SHA-256: enough that no two ids or texts share it.
const hashBytes = 16

func (d *decider) blockedIDs(ctx context.Context) error {
	if len(d.rules.Blocked.IDs) == 0 {
		return nil
	}
	return d.eachKept(ctx, func(at run.Position, k *staged.Key) error {
		if d.rules.Blocked.Has(k) {
			return d.reject(at, "blocked", run.BlockedDetail)
		}
		return nil
	})
}

// eachResult computes something from the text of every paper, in parallel, and
// visits the results of the papers still kept, in order.
func eachResult[T any](ctx context.Context, d *decider, compute func(title, abstract string) T,
	visit func(run.Position, *T) error,
) error {
	type results struct {
		first  run.Position
		values []T
	}
	workers := d.StageWorkers(1)
	return pipeline.Map(d.Staged(d.segments, workers, nil), workers, func(_ context.Context, rows run.Rows) (results, error) {
		values := make([]T, len(rows.Papers))
		for i, p := range rows.Papers {
			values[i] = compute(p.Title, p.Abstract)
		}
		return results{rows.First, values}, nil
	}).Each(ctx, func(r results) error {
		for i := range r.values {
			if at := r.first + run.Position(i); !d.dropped.has(at) {
				if err := visit(at, &r.values[i]); err != nil {
					return err
				}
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

// claim is a paper's hold on an id.
type claim struct {
	at       run.Position
	text     [hashBytes]byte
	file     [8]byte
	labelled bool
}

// repeatedIDs rejects a paper whose id an earlier paper has with other text.
// Labelled files often number their papers alike, so across those both papers
// stay, and the later gets its file's name before its id.
func (d *decider) repeatedIDs(ctx context.Context) error {
	sorter := spill.New(d.TempDir(), d.SortMemory())
	defer sorter.Close()
	var record []byte
	err := d.eachKept(ctx, func(at run.Position, k *staged.Key) error {
		id := run.IDHash(k.ID)
		record = append(at.Append(append(record[:0], id[:]...)), k.Hash[:hashBytes]...)
		record = append(binary.BigEndian.AppendUint64(record, xxh3.HashString(k.SourceFile)), 0)
		if k.Labelled {
			record[len(record)-1] = 1
		}
		return sorter.Add(record)
	})
	if err != nil {
		return err
	}

	var id [hashBytes]byte
	var first, inFile claim // the id's first holder, and its holder in the file at hand
	err = sorter.EachUntil(ctx, func(record []byte) error {
		next := claim{run.PositionIn(record[16:]), [16]byte(record[24:]), [8]byte(record[40:]), record[48] == 1}
		if [hashBytes]byte(record) != id {
			id, first, inFile = [hashBytes]byte(record), next, next
			return nil
		}
		holder := first
		if next.file != first.file && (next.labelled || first.labelled) {
			if next.file != inFile.file {
				inFile = next
			}
			if holder = inFile; next.text == holder.text {
				d.renamed.set(next.at)
			}
		}
		if next.text != holder.text {
			return d.rejectTwin(next.at, holder.at, "duplicate_id", "has other text than the earlier")
		}
		return nil
	})
	if err != nil || d.renamed.none() {
		return err
	}
	return d.eachKept(ctx, func(at run.Position, k *staged.Key) error {
		if d.renamed.has(at) {
			return d.decide(at, staged.Verdict{NewID: k.ID})
		}
		return nil
	})
}

// repeats checks the ids and then the texts. Their sorts, which take most of the time, run side by side.
func (d *decider) repeats(ctx context.Context) error {
	if d.rules.Dedup == DedupNone {
		return d.repeatedIDs(ctx)
	}
	texts := spill.New(d.TempDir(), d.SortMemory())
	defer texts.Close()
	both, bothCtx := errgroup.WithContext(ctx)
	both.Go(func() error { return d.repeatedIDs(bothCtx) })
	both.Go(func() error { return d.sortTexts(bothCtx, texts) })
	if err := both.Wait(); err != nil {
		return err
	}
	return d.exactCopies(ctx, texts)
}

// sortTexts takes every paper, dropped or not, so that it shares nothing with the check beside it.
func (d *decider) sortTexts(ctx context.Context, texts *spill.Sorter) error {
	var record []byte
	err := d.EachKey(ctx, d.segments, func(at run.Position, k *staged.Key) error {
		record = at.Append(append(record[:0], k.Hash[:hashBytes]...))
		return texts.Add(record)
	})
	if err == nil {
		_, err = texts.Cursor() // sorts the last records
	}
	return err
}

func (d *decider) exactCopies(ctx context.Context, texts *spill.Sorter) error {
	var text [hashBytes]byte
	var first run.Position
	return texts.EachUntil(ctx, func(record []byte) error {
		switch at := run.PositionIn(record[hashBytes:]); {
		case d.dropped.has(at):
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
