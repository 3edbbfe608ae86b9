package corpus

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// Selection is some kept papers, all of one split.
type Selection struct {
	split       string
	Fingerprint string     // changes whenever the papers may have
	staged      store.File // of a held-out split
	blocks      pipeline.Stream[block]
	times       *timing.Sheet
}

// block is some staged papers with the verdicts on them, so that any worker can pick out those it wants.
type block struct {
	data     staged.Block
	first    int // the row of its first paper
	verdicts []staged.Verdict
}

// pick returns those of a block's papers that are kept in a split, under their final ids. It appends them to kept.
func (b block) pick(kept, papers []paper.Paper, split string) []paper.Paper {
	verdicts := b.verdicts
	for i := range papers {
		var v staged.Verdict
		if len(verdicts) > 0 && verdicts[0].Row == b.first+i {
			v, verdicts = verdicts[0], verdicts[1:]
		}
		if v.Reason == "" && cmp.Or(v.Split, Train) == split {
			kept = append(kept, *cmp.Or(v.Merged, &papers[i]))
			kept[len(kept)-1].ID = cmp.Or(v.NewID, papers[i].ID)
		}
	}
	return kept
}

// borrow returns the papers that no verdict removes or holds out. They and their strings last until release.
func (b block) borrow() (papers []paper.Paper, release func(), err error) {
	papers, release, err = staged.Papers.Borrow(b.data)
	return b.pick(papers[:0], papers, Train), release, err
}

// Papers streams copies of the papers.
func (s Selection) Papers(workers int) pipeline.Stream[[]paper.Paper] {
	return timing.Map(s.times, "unpack", s.blocks, workers, func(_ context.Context, b block) ([]paper.Paper, error) {
		papers, err := staged.Papers.Decode(b.data)
		return b.pick(papers[:0], papers, Train), err
	})
}

// through streams what a stage makes of the papers. Each block is unpacked by the worker
// that uses it, into memory that the next block takes over, so the stage must copy what it keeps.
func through[T any](s Selection, name string, workers int, stage pipeline.Stage[[]paper.Paper, T]) pipeline.Stream[T] {
	return timing.Map(s.times, name, s.blocks, workers, func(ctx context.Context, b block) (made T, err error) {
		papers, release, err := b.borrow()
		if err != nil {
			return made, err
		}
		defer release()
		return stage(ctx, papers)
	})
}

// Training selects the training split.
func (c *Corpus) Training() Selection { return c.training(0, len(c.segments)) }

// AddSplit takes the papers of a staged file as a held-out split.
func (c *Corpus) AddSplit(split string, file store.File) {
	c.given = append(c.given, c.stagedSplit(split, file))
}

// training selects the training papers of a range of segments.
func (c *Corpus) training(from, to int) Selection {
	sums := []any{table.Version}
	for i := from; i < to; i++ {
		sums = append(sums, c.segments[i].Papers.SHA256, c.decision.Blocks[i].Papers)
	}
	return Selection{Train, store.Fingerprint(sums), store.File{}, c.blocks(from, to), c.run.Times}
}

// heldOutSplits gathers the splits that are spread over the whole corpus, in one pass.
func (c *Corpus) heldOutSplits(ctx context.Context) ([]Selection, error) {
	var splits []string
	for _, s := range c.decision.heldOut {
		splits = append(splits, s.Name)
	}
	if splits == nil {
		return c.given, nil
	}
	key := store.Key{"the corpus": c.Training().Fingerprint, "the splits": fmt.Sprint(splits)}
	_, files, err := store.Do(c.run.Store, "the held-out splits", key, func(t *store.Task) (struct{}, error) {
		return struct{}{}, c.gather(ctx, t, splits)
	})
	selections := make([]Selection, len(files))
	for i, file := range files {
		selections[i] = c.stagedSplit(splits[i], file)
	}
	return selections, err
}

// stagedSplit selects all the papers of a staged file.
func (c *Corpus) stagedSplit(split string, file store.File) Selection {
	blocks := timing.From(c.run.Times, "read", func(ctx context.Context, emit func(block) error) error {
		return staged.Blocks(ctx, c.run.Store.Path(file), func(b staged.Block) error { return emit(block{data: b}) })
	})
	return Selection{split, store.Fingerprint([]any{table.Version, file.SHA256}), file, blocks, c.run.Times}
}

// gather stages the papers of some splits, in a file for each.
func (c *Corpus) gather(ctx context.Context, t *store.Task, splits []string) (err error) {
	files := make([]*store.Writer, len(splits))
	for i := range files {
		if files[i], err = t.Create(""); err != nil {
			return err
		}
	}
	segments := pipeline.From(func(_ context.Context, emit func(int) error) (err error) {
		for i := 0; i < len(c.segments) && err == nil; i++ {
			err = emit(i)
		}
		return err
	})
	// A segment to each worker, so that reading is parallel too.
	return timing.Map(c.run.Times, "hold out", segments, c.run.StageWorkers(1), func(ctx context.Context, i int) ([][]byte, error) {
		bySplit := make([][]byte, len(splits))
		return bySplit, c.eachBlock(ctx, i, func(b block) error {
			if !slices.ContainsFunc(b.verdicts, func(v staged.Verdict) bool { return v.Split != "" }) {
				return nil
			}
			papers, release, err := staged.Papers.Borrow(b.data)
			defer release()
			for n, split := range splits {
				bySplit[n] = append(bySplit[n], staged.Papers.Encode(b.pick(nil, papers, split))...)
			}
			return err
		})
	}).Each(ctx, func(bySplit [][]byte) error {
		for i, blocks := range bySplit {
			if _, err := files[i].Write(blocks); err != nil {
				return err
			}
		}
		return nil
	})
}

// blocks streams a range of segments.
func (c *Corpus) blocks(from, to int) pipeline.Stream[block] {
	return timing.From(c.run.Times, "read", func(ctx context.Context, emit func(block) error) (err error) {
		for i := from; i < to && err == nil; i++ {
			err = c.eachBlock(ctx, i, emit)
		}
		return err
	})
}

func (c *Corpus) eachBlock(ctx context.Context, segment int, visit func(block) error) error {
	verdicts, err := c.verdicts(segment) // those not yet reached
	if err != nil {
		return err
	}
	row := 0
	return staged.Blocks(ctx, c.run.Store.Path(c.segments[segment].Papers), func(data staged.Block) error {
		b := block{data: data, first: row}
		row += data.Len()
		n, _ := slices.BinarySearchFunc(verdicts, row, func(v staged.Verdict, row int) int { return v.Row - row })
		b.verdicts, verdicts = verdicts[:n], verdicts[n:]
		return visit(b)
	})
}
