package corpus

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/zeebo/xxh3"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/train/bpe"
)

const (
	tokenizerDir      = "tokenizer"
	tokenizerConfig   = "tokenizer_config.json"
	tokenizerJSON     = "tokenizer.json"
	sentencePieceFile = "sentencepiece.bpe.model"

	// The vocabulary learns from about this many papers. That is some 90 million
	// words, which settles 30,000 pieces and keeps the word counts small.
	sampleSize = 400_000
	// What one tally of such a sample may grow to.
	countsMemory = 256 << 20
)

// Vocabulary trains a tokenizer of so many pieces on the training split, which was cleaned in the given way.
func Vocabulary(ctx context.Context, r *run.Run, c *Corpus, size int, cleaning Cleaning) (trained *Tokenizer, err error) {
	key := store.Key{
		"the training split": c.Training().Fingerprint, "--vocab-size": fmt.Sprint(size),
		"the trainer": fmt.Sprint(bpe.Version), "--seed": fmt.Sprint(r.Seed), "the alphabet": fmt.Sprint(cleaning.allASCII()),
	}
	err = r.Phase("vocab", 0, func(*progress.Meter) error {
		pieces, files, err := store.Do(r.Store, "the vocabulary", key, func(t *store.Task) (int, error) {
			model, err := c.train(ctx, size, cleaning.allASCII())
			if err != nil {
				return 0, err
			}
			if err := t.WriteFile(tokenizerDir+"/"+sentencePieceFile, model.SentencePiece()); err != nil {
				return 0, err
			}
			if err := t.WriteFile(tokenizerDir+"/"+tokenizerConfig, []byte(bpe.TokenizerConfig)); err != nil {
				return 0, err
			}
			return model.Size() - 2, t.WriteFile(tokenizerDir+"/"+tokenizerJSON, model.TokenizerJSON()) // less <pad> and <mask>
		})
		if err != nil {
			return err
		}
		if pieces < size {
			r.Log.Warn("the corpus is too small for --vocab-size, so the vocabulary is smaller", "asked", size, "pieces", pieces)
		}
		content, err := vfs.ReadFile(r.Store.Path(files[2]))
		if err != nil {
			return err
		}
		t, err := tokenizer.Parse(content)
		if err == nil {
			trained = newTokenizer(r, t, files, tokenizerJSON)
		}
		return err
	})
	return trained, err
}

func (c *Corpus) train(ctx context.Context, size int, allASCII bool) (*bpe.Model, error) {
	tallies, err := c.countWords(ctx)
	if err != nil {
		return nil, err
	}
	alphabet, err := c.alphabet(ctx, allASCII)
	if err != nil {
		return nil, err
	}
	wait, start := c.writeEarly(ctx), time.Now()
	for i := 1; i < len(tallies); i++ {
		tallies[0].Merge(tallies[i])
		tallies[i] = nil
	}
	model, err := bpe.Train(ctx, tallies[0], size, alphabet)
	c.run.Times.Since("learn merges", start)
	return model, cmp.Or(err, wait())
}

// countWords tallies a sample that depends on the ids and the seed alone.
func (c *Corpus) countWords(ctx context.Context) ([]*bpe.Counts, error) {
	bar := uint64(math.MaxUint64)
	size := c.decision.Kept
	for _, s := range c.decision.heldOut {
		size -= int64(s.Size)
	}
	if size > sampleSize {
		bar = bar / uint64(size) * sampleSize
	}
	workers := max(1, min(c.run.StageWorkers(1), int(c.run.Memory/countsMemory)-1))
	tallies := make(chan *bpe.Counts, workers)
	for range workers {
		tallies <- bpe.NewCounts()
	}
	count := func(_ context.Context, papers []paper.Paper) (struct{}, error) {
		counts := <-tallies
		defer func() { tallies <- counts }()
		for i := range papers {
			if p := &papers[i]; xxh3.HashStringSeed(p.ID, c.run.Seed) <= bar {
				counts.Add(p.Title)
				counts.Add(p.Abstract)
			}
		}
		return struct{}{}, nil
	}
	err := c.run.Parallel(ctx, len(c.segments), func(ctx context.Context, i, workers int) error {
		return through(c.training(i, i+1), "count", workers, count).Each(ctx, func(struct{}) error { return nil })
	})

	all := make([]*bpe.Counts, workers)
	for i := range all {
		all[i] = <-tallies
	}
	return all, err
}

// alphabet lists the characters that any document may hold, in or out of the sample.
func (c *Corpus) alphabet(ctx context.Context, allASCII bool) ([]rune, error) {
	seen := map[rune]bool{}
	for r := '!'; r <= '~'; r++ {
		seen[r] = true
	}
	if allASCII {
		return slices.Sorted(maps.Keys(seen)), nil
	}
	workers := c.run.StageWorkers(1)
	err := pipeline.Map(c.run.Staged(c.segments, workers, nil), workers, func(_ context.Context, rows run.Rows) (map[rune]bool, error) {
		return beyondASCII(rows.Papers), nil
	}).Each(ctx, func(found map[rune]bool) error { maps.Copy(seen, found); return nil })
	for i := 0; i < len(c.segments) && err == nil; i++ { // a title may come from an update
		var verdicts []staged.Verdict
		verdicts, err = c.verdicts(i)
		for _, v := range verdicts {
			if v.Merged != nil {
				maps.Copy(seen, beyondASCII([]paper.Paper{*v.Merged}))
			}
		}
	}
	return slices.Sorted(maps.Keys(seen)), err
}

func beyondASCII(papers []paper.Paper) map[rune]bool {
	found := map[rune]bool{}
	for i := range papers {
		for _, text := range []string{papers[i].Title, papers[i].Abstract} {
			for _, r := range text {
				if r >= utf8.RuneSelf {
					found[r] = true
				}
			}
		}
	}
	return found
}
