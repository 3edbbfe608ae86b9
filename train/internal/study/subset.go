package study

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/dustin/go-humanize"
	"github.com/zeebo/xxh3"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/paper"
	"paperpipe/sources"
	"paperpipe/stages"
	"paperpipe/train/internal/study/design"
)

const papersFile = "papers.parquet"

// given is papers as a job is handed them.
type given struct {
	paths    []string
	identity string
}

func (g given) as(flag string) (args []string) {
	for _, path := range g.paths {
		args = append(args, "--"+flag+"="+path)
	}
	return args
}

// readable returns papers in a form that needs no --field, since a job takes one map for all its inputs.
func (j *job) readable(ctx context.Context, of *design.Papers, do doer) (given, error) {
	if of == nil {
		return given{}, nil
	}
	p := j.papersOf(of)
	identity, err := p.identity()
	if err != nil || len(p.Fields) == 0 {
		return given{p.Paths, identity}, err
	}
	return j.store(ctx, p, "copy", map[string]any{"papers": identity}, do, func(ctx context.Context, write func([]paper.Paper) error) error {
		return sources.ReadInputs(p.found, 0, j.Workers).Then(1, run.Whole).Each(ctx, func(b paper.Batch) error {
			for i := 0; i < len(b.Papers) && len(p.found) > 1; i++ { // files may each number theirs from 0
				b.Papers[i].ID = b.Papers[i].SourceFile + ":" + b.Papers[i].ID
			}
			return write(b.Papers)
		})
	})
}

// store is the step that writes some of p as prep's documents, which every job reads.
func (j *job) store(ctx context.Context, p *papers, label string, key map[string]any, do doer,
	fill func(ctx context.Context, write func([]paper.Paper) error) error,
) (given, error) {
	s := j.newStep(kindPapers, label, key)
	path := filepath.Join(s.dir, papersFile)
	s.work = func(ctx context.Context) ([]store.File, error) {
		file := store.File{Path: papersFile}
		err := cmp.Or(os.MkdirAll(s.dir, 0o777), replaceFile(path, func(f *os.File) error {
			w := table.NewWriter[table.Document](f)
			err := cmp.Or(fill(ctx, func(papers []paper.Paper) error { return w.Write(table.Documents(papers)) }), w.Close())
			info, statErr := f.Stat()
			if err = cmp.Or(err, statErr); err == nil {
				file.Rows, file.Bytes = w.Rows(), info.Size()
			}
			return err
		}))
		if err != nil {
			return nil, fmt.Errorf("%s: %s: %w", p.At, p.Role, err)
		}
		return []store.File{file}, nil
	}
	return given{[]string{path}, s.name}, do(ctx, s)
}

// trainingPapers returns those of a cell's size.
func (j *job) trainingPapers(ctx context.Context, c *cell, do doer) (given, error) {
	if c.Size.Papers == 0 {
		return j.readable(ctx, c.Data.Train, do)
	}
	p := j.papersOf(c.Data.Train)
	identity, err := p.identity()
	var unseen []*sources.Input
	var identities []string
	for _, other := range append([]*design.Papers{c.Data.Valid}, c.Data.Decontaminate...) {
		if other != nil {
			sum, sumErr := j.papersOf(other).identity()
			unseen, identities, err = append(unseen, j.papersOf(other).found...), append(identities, sum), cmp.Or(err, sumErr)
		}
	}
	if err != nil {
		return given{}, err
	}
	key := map[string]any{"papers": identity, "without": sorted(identities), "size": c.Size.Papers, "seed": c.Seed}
	return j.store(ctx, p, "subset-"+c.Size.String(), key, do, func(ctx context.Context, write func([]paper.Paper) error) error {
		subset, err := draw(ctx, j.run, p.found, unseen, int(c.Size.Papers), c.Seed)
		for batch := range slices.Chunk(subset, 1024) {
			err = cmp.Or(err, write(batch))
		}
		return err
	})
}

// sorted makes a set of some digests.
func sorted(digests []string) []string { return slices.Compact(slices.Sorted(slices.Values(digests))) }

// draw returns the n usable papers whose text has the least hash under the seed. So a smaller subset
// is part of every larger one, and neither depends on the order of the input or on its ids.
func draw(ctx context.Context, r *run.Run, inputs, unseen []*sources.Input, n int, seed uint64) ([]paper.Paper, error) {
	index, err := r.IndexTestSets(ctx, unseen)
	if err != nil {
		return nil, err
	}
	type drawn struct {
		hash uint64
		paper.Paper
	}
	var best []drawn
	bar := ^uint64(0) // no paper above it can be among the n
	trim := func() {
		slices.SortStableFunc(best, func(a, b drawn) int { return cmp.Compare(a.hash, b.hash) })
		if best = slices.CompactFunc(best, func(a, b drawn) bool { return a.hash == b.hash }); len(best) >= n {
			best, bar = best[:n], best[n-1].hash
		}
	}
	workers, rejected, first := r.StageWorkers(1), 0, ""
	err = sources.ReadInputs(inputs, 0, workers).Then(workers, stages.Repair()).Each(ctx, func(b paper.Batch) error {
		if rejected += len(b.Rejects); first == "" && len(b.Rejects) > 0 {
			first = run.Place(b.Rejects[0].SourceFile, b.Rejects[0].SourceLine) + ": " + b.Rejects[0].Detail
		}
		for _, p := range b.Papers {
			hash := xxh3.HashStringSeed(p.Title+"\x00"+p.Abstract, seed)
			if hash > bar || len(p.Gold) == 0 || p.Abstract == "" {
				continue
			}
			if _, leaks := index.Match(p.Title, p.Abstract); !leaks {
				p.ID = fmt.Sprintf("%016x", hash) // those of several files may collide
				best = append(best, drawn{hash, p})
			}
			if len(best) >= 2*n {
				trim()
			}
		}
		return nil
	})
	if rejected > 0 {
		r.Log.Warn("a subset leaves out the records that could not be used", "records", rejected, "first", first)
	}
	if trim(); err == nil && len(best) < n {
		err = fmt.Errorf("a size of %s was asked for, and %s have gold keyphrases and are in no test or validation set",
			humanize.Comma(int64(n)), humanize.Comma(int64(len(best))))
	}
	papers := make([]paper.Paper, len(best))
	for i := range best {
		papers[i] = best[i].Paper
	}
	return papers, err
}
