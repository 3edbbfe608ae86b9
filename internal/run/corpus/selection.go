package corpus

import (
	"cmp"
	"context"
	"slices"

	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// selection is some kept papers, all of one split.
type selection struct {
	split       string
	fingerprint string     // changes whenever the papers may have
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
		if v.Reason == "" && cmp.Or(v.Split, train) == split {
			kept = append(kept, papers[i])
			kept[len(kept)-1].ID = cmp.Or(v.NewID, papers[i].ID)
		}
	}
	return kept
}

// borrow returns the papers that no verdict removes or holds out. They and their strings last until release.
func (b block) borrow() (papers []paper.Paper, release func(), err error) {
	papers, release, err = staged.Papers.Borrow(b.data)
	return b.pick(papers[:0], papers, train), release, err
}

// papers streams the papers, for keeps.
func (s selection) papers(workers int) pipeline.Stream[[]paper.Paper] {
	return timing.Map(s.times, "unpack", s.blocks, workers, func(_ context.Context, b block) ([]paper.Paper, error) {
		papers, err := staged.Papers.Decode(b.data)
		return b.pick(papers[:0], papers, train), err
	})
}

// through streams what a stage makes of the papers. Each block is unpacked by the worker
// that uses it, into memory that the next block takes over, so the stage must copy what it keeps.
func through[T any](s selection, name string, workers int, stage pipeline.Stage[[]paper.Paper, T]) pipeline.Stream[T] {
	return timing.Map(s.times, name, s.blocks, workers, func(ctx context.Context, b block) (made T, err error) {
		papers, release, err := b.borrow()
		if err != nil {
			return made, err
		}
		defer release()
		return stage(ctx, papers)
	})
}

// training selects the training papers of a range of segments.
func (j *job) training(from, to int) selection {
	sums := []any{table.Version}
	for i := from; i < to; i++ {
		sums = append(sums, j.segments[i].Papers.SHA256, j.decision.Blocks[i].Train)
	}
	return selection{train, store.Fingerprint(sums), store.File{}, j.blocks(from, to), j.Times}
}

// heldOutSplits gathers some splits that are spread over the whole corpus, in one pass.
func (j *job) heldOutSplits(ctx context.Context, splits ...string) ([]selection, error) {
	key := store.Key{"the corpus": j.training(0, len(j.segments)).fingerprint}
	_, files, err := store.Do(j.Store, "the held-out splits", key, func(t *store.Task) (struct{}, error) {
		return struct{}{}, j.gather(ctx, t, splits)
	})
	selections := make([]selection, len(files))
	for i, file := range files {
		selections[i] = j.stagedSplit(splits[i], file)
	}
	return selections, err
}

// stagedSplit selects all the papers of a staged file.
func (j *job) stagedSplit(split string, file store.File) selection {
	blocks := timing.From(j.Times, "read", func(ctx context.Context, emit func(block) error) error {
		return staged.Blocks(ctx, j.Store.Path(file), func(b staged.Block) error { return emit(block{data: b}) })
	})
	return selection{split, store.Fingerprint([]any{table.Version, file.SHA256}), file, blocks, j.Times}
}

// gather stages the papers of some splits, in a file for each.
func (j *job) gather(ctx context.Context, t *store.Task, splits []string) (err error) {
	files := make([]*store.Writer, len(splits))
	for i := range files {
		if files[i], err = t.Create(""); err != nil {
			return err
		}
	}
	return timing.Map(j.Times, "hold out", j.blocks(0, len(j.segments)), j.StageWorkers(1), func(_ context.Context, b block) (bySplit []staged.Block, _ error) {
		if !slices.ContainsFunc(b.verdicts, func(v staged.Verdict) bool { return v.Split != "" }) {
			return nil, nil
		}
		papers, release, err := staged.Papers.Borrow(b.data)
		if err != nil {
			return nil, err
		}
		defer release()
		for _, split := range splits {
			bySplit = append(bySplit, staged.Papers.Encode(b.pick(nil, papers, split)))
		}
		return bySplit, nil
	}).Each(ctx, func(bySplit []staged.Block) error {
		for i, b := range bySplit {
			if _, err := files[i].Write(b); err != nil {
				return err
			}
		}
		return nil
	})
}

// blocks streams a range of segments.
func (j *job) blocks(from, to int) pipeline.Stream[block] {
	return timing.From(j.Times, "read", func(ctx context.Context, emit func(block) error) error {
		for i := from; i < to; i++ {
			verdicts, err := j.verdicts(i) // those not yet reached
			if err != nil {
				return err
			}
			row := 0
			err = staged.Blocks(ctx, j.Store.Path(j.segments[i].Papers), func(data staged.Block) error {
				b := block{data: data, first: row}
				row += data.Len()
				n, _ := slices.BinarySearchFunc(verdicts, row, func(v staged.Verdict, row int) int { return v.Row - row })
				b.verdicts, verdicts = verdicts[:n], verdicts[n:]
				return emit(b)
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}
