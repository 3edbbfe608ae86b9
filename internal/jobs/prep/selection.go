package prep

import (
	"cmp"
	"context"

	"paperpipe/internal/jobs"
	"paperpipe/internal/staged"
	"paperpipe/internal/store"
	"paperpipe/internal/table"
	"paperpipe/paper"
	"paperpipe/pipeline"
)

// selection is some kept papers, all of one split.
type selection struct {
	split       string
	fingerprint string     // changes whenever the papers may have
	staged      store.File // of a held-out split
	papers      func(workers int) pipeline.Stream[[]paper.Paper]
}

// training selects the training papers of a range of segments.
func (j *job) training(from, to int) selection {
	sums := []any{table.Version}
	for i := from; i < to; i++ {
		sums = append(sums, j.segments[i].Papers.SHA256, j.decision.Blocks[i].Train)
	}
	return selection{train, store.Fingerprint(sums), store.File{}, func(workers int) pipeline.Stream[[]paper.Paper] {
		return pipeline.Map(j.kept(from, to, workers), 1, func(_ context.Context, b bySplit) ([]paper.Paper, error) {
			return b[train], nil
		})
	}}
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
	segment := []*jobs.Segment{{Papers: file}}
	return selection{split, store.Fingerprint([]any{table.Version, file.SHA256}), file, func(workers int) pipeline.Stream[[]paper.Paper] {
		return pipeline.Map(j.Staged(segment, workers, nil), 1, func(_ context.Context, rows jobs.Rows) ([]paper.Paper, error) {
			return rows.Papers, nil
		})
	}}
}

// gather stages the papers of some splits, in a file for each.
func (j *job) gather(ctx context.Context, t *store.Task, splits []string) (err error) {
	files := make([]*store.Writer, len(splits))
	for i := range files {
		if files[i], err = t.Create(""); err != nil {
			return err
		}
	}
	return j.kept(0, len(j.segments), j.StageWorkers(1)).Each(ctx, func(b bySplit) error {
		for i, split := range splits {
			if _, err := files[i].Write(staged.Papers.Encode(b[split])); err != nil {
				return err
			}
		}
		return nil
	})
}

type bySplit map[string][]paper.Paper

// kept streams a range of segments with the verdicts applied.
func (j *job) kept(from, to, workers int) pipeline.Stream[bySplit] {
	within := func(segment int) bool { return from <= segment && segment < to }
	var verdicts []staged.Verdict // those not yet reached, of the segment at hand
	loaded := -1
	// One worker, because the verdicts are walked in step with the rows.
	return pipeline.Map(j.Staged(j.segments, workers, within), 1, func(_ context.Context, rows jobs.Rows) (_ bySplit, err error) {
		if segment := rows.First.Segment(); segment != loaded {
			if verdicts, err = j.verdicts(segment); err != nil {
				return nil, err
			}
			loaded = segment
		}
		kept := bySplit{train: rows.Papers[:0]}
		for i, p := range rows.Papers {
			var v staged.Verdict
			if len(verdicts) > 0 && verdicts[0].Row == rows.First.Row()+i {
				v, verdicts = verdicts[0], verdicts[1:]
			}
			if split := cmp.Or(v.Split, train); v.Reason == "" {
				p.ID = cmp.Or(v.NewID, p.ID)
				kept[split] = append(kept[split], p)
			}
		}
		return kept, nil
	})
}
