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

func (c *court) blockedIDs(ctx context.Context) error {
	if len(c.blocked.IDs) == 0 {
		return nil
	}
	return c.eachKept(ctx, func(at run.Position, k *staged.Key) error {
		if c.blocked.Has(k) {
			return c.reject(at, "blocked", run.BlockedDetail)
		}
		return nil
	})
}

// eachResult computes something from the text of every paper, in parallel, and
// visits the results of the papers still kept, in order.
func eachResult[T any](ctx context.Context, c *court, compute func(title, abstract string) T,
	visit func(run.Position, *T) error,
) error {
	type results struct {
		first  run.Position
		values []T
	}
	workers := c.StageWorkers(1)
	return pipeline.Map(c.Staged(c.segments, workers, nil), workers, func(_ context.Context, rows run.Rows) (results, error) {
		values := make([]T, len(rows.Papers))
		for i, p := range rows.Papers {
			values[i] = compute(p.Title, p.Abstract)
		}
		return results{rows.First, values}, nil
	}).Each(ctx, func(r results) error {
		for i := range r.values {
			if at := r.first + run.Position(i); !c.dropped.has(at) {
				if err := visit(at, &r.values[i]); err != nil {
					return err
				}
			}
		}
		return nil
	})
}

func (c *court) contaminated(ctx context.Context) error {
	if len(c.testSets) == 0 {
		return nil
	}
	index, err := c.IndexTestSets(ctx, c.testSets)
	if err != nil {
		return err
	}
	match := func(title, abstract string) string { detail, _ := index.Match(title, abstract); return detail }
	return eachResult(ctx, c, match, func(at run.Position, detail *string) error {
		if *detail == "" {
			return nil
		}
		return c.reject(at, "contaminated", *detail)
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
func (c *court) repeatedIDs(ctx context.Context) error {
	sorter := spill.New(c.TempDir(), c.SortMemory())
	defer sorter.Close()
	var record []byte
	err := c.eachKept(ctx, func(at run.Position, k *staged.Key) error {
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
				c.renamed.set(next.at)
			}
		}
		if next.text != holder.text {
			return c.rejectTwin(next.at, holder.at, "duplicate_id", "has other text than the earlier")
		}
		return nil
	})
	if err != nil || c.renamed.none() {
		return err
	}
	return c.eachKept(ctx, func(at run.Position, k *staged.Key) error {
		if c.renamed.has(at) {
			return c.rule(at, staged.Verdict{NewID: k.ID})
		}
		return nil
	})
}

// repeats checks the ids and then the texts. Their sorts, which take most of the time, run side by side.
func (c *court) repeats(ctx context.Context) error {
	if c.o.Dedup == DedupNone {
		return c.repeatedIDs(ctx)
	}
	texts := spill.New(c.TempDir(), c.SortMemory())
	defer texts.Close()
	both, bothCtx := errgroup.WithContext(ctx)
	both.Go(func() error { return c.repeatedIDs(bothCtx) })
	both.Go(func() error { return c.sortTexts(bothCtx, texts) })
	if err := both.Wait(); err != nil {
		return err
	}
	return c.exactCopies(ctx, texts)
}

// sortTexts takes every paper, dropped or not, so that it shares nothing with the check beside it.
func (c *court) sortTexts(ctx context.Context, texts *spill.Sorter) error {
	var record []byte
	err := c.EachKey(ctx, c.segments, func(at run.Position, k *staged.Key) error {
		record = at.Append(append(record[:0], k.Hash[:hashBytes]...))
		return texts.Add(record)
	})
	if err == nil {
		_, err = texts.Cursor() // sorts the last records
	}
	return err
}

func (c *court) exactCopies(ctx context.Context, texts *spill.Sorter) error {
	var text [hashBytes]byte
	var first run.Position
	return texts.EachUntil(ctx, func(record []byte) error {
		switch at := run.PositionIn(record[hashBytes:]); {
		case c.dropped.has(at):
		case [hashBytes]byte(record) == text:
			return c.rejectTwin(at, first, "duplicate", "has the same text as")
		default:
			text, first = [hashBytes]byte(record), at
		}
		return nil
	})
}

func (c *court) nearCopies(ctx context.Context) error {
	if c.o.Dedup != DedupNear {
		return nil
	}
	finder, err := stages.NewNearCopies(c.TempDir(), c.SortMemory()*3/2)
	if err != nil {
		return err
	}
	defer finder.Close()
	err = eachResult(ctx, c, stages.NewSketch, func(at run.Position, s *stages.Sketch) error {
		return finder.Add(uint64(at), s)
	})
	if err != nil {
		return err
	}
	return finder.Each(ctx, func(at, twin uint64, similarity float64) error {
		relation := fmt.Sprintf("is about %.0f%% the same as", 100*similarity)
		return c.rejectTwin(run.Position(at), run.Position(twin), "near_duplicate", relation)
	})
}
