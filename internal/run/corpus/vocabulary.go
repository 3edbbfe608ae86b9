package corpus

import (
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
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/internal/tokenizer"
	"paperpipe/paper"
	"paperpipe/train/bpe"
)

const (
	tokenizerDir      = "tokenizer"
	tokenizerJSON     = "tokenizer.json"
	sentencePieceFile = "sentencepiece.bpe.model"

	// The vocabulary learns from about this many papers. That is some 90 million
	// words, which settles 30,000 pieces and keeps the word counts small.
	sampleSize = 400_000
	// What one tally of such a sample may grow to.
	countsMemory = 256 << 20
)

// vocabulary trains the tokenizer, unless the user gave one.
func (j *job) vocabulary(ctx context.Context) error {
	if j.o.Tokenizer != "" {
		return nil
	}
	all := j.training(0, len(j.segments))
	key := store.Key{
		"the training split": all.fingerprint, "--vocab-size": fmt.Sprint(j.o.VocabSize),
		"--seed": fmt.Sprint(j.Seed), "the alphabet": fmt.Sprint(j.allASCII()),
	}
	return j.Phase("vocab", 0, func(*progress.Meter) error {
		stop := func() {}
		defer func() { stop() }()
		pieces, files, err := store.Do(j.Store, "the vocabulary", key, func(t *store.Task) (int, error) {
			tallies, err := j.countWords(ctx, all)
			if err != nil {
				return 0, err
			}
			stop = j.startAhead(ctx)
			model, err := j.train(ctx, tallies)
			if err != nil {
				return 0, err
			}
			if err := t.WriteFile(tokenizerDir+"/"+sentencePieceFile, model.SentencePiece()); err != nil {
				return 0, err
			}
			return model.Size() - 2, t.WriteFile(tokenizerDir+"/"+tokenizerJSON, model.TokenizerJSON()) // less <pad> and <mask>
		})
		if err != nil {
			return err
		}
		if pieces < j.o.VocabSize {
			j.Log.Warn("the corpus is too small for --vocab-size, so the vocabulary is smaller", "asked", j.o.VocabSize, "pieces", pieces)
		}
		content, err := vfs.ReadFile(j.Store.Path(files[1]))
		if err != nil {
			return err
		}
		t, err := tokenizer.Parse(content)
		if err == nil {
			j.useTokenizer(t, files, tokenizerJSON)
		}
		return err
	})
}

func (j *job) train(ctx context.Context, tallies []*bpe.Counts) (*bpe.Model, error) {
	alphabet, err := j.alphabet(ctx)
	if err != nil {
		return nil, err
	}
	defer j.Times.Since("learn merges", time.Now())
	for i := 1; i < len(tallies); i++ {
		tallies[0].Merge(tallies[i])
		tallies[i] = nil
	}
	return bpe.Train(ctx, tallies[0], j.o.VocabSize, alphabet)
}

// countWords tallies a sample that depends on the ids and the seed alone.
func (j *job) countWords(ctx context.Context, from selection) ([]*bpe.Counts, error) {
	bar := uint64(math.MaxUint64)
	forTest, forValid := j.heldOut(j.decision.Kept)
	if size := j.decision.Kept - int64(forTest+forValid); size > sampleSize {
		bar = bar / uint64(size) * sampleSize
	}
	workers := max(1, min(j.StageWorkers(1), int(j.Memory/countsMemory)-1))
	tallies := make(chan *bpe.Counts, workers)
	for range workers {
		tallies <- bpe.NewCounts()
	}
	err := through(from, "count", workers, func(_ context.Context, papers []paper.Paper) (struct{}, error) {
		counts := <-tallies
		defer func() { tallies <- counts }()
		for i := range papers {
			if p := &papers[i]; xxh3.HashStringSeed(p.ID, j.Seed) <= bar {
				counts.Add(p.Title)
				counts.Add(p.Abstract)
			}
		}
		return struct{}{}, nil
	}).Each(ctx, func(struct{}) error { return nil })

	all := make([]*bpe.Counts, workers)
	for i := range all {
		all[i] = <-tallies
	}
	return all, err
}

// allASCII is false if any language but English is kept, because folding spares some scripts.
func (j *job) allASCII() bool { return j.o.Clean.ASCII && j.o.Language == "en" }

// alphabet lists the characters that any document may hold, in or out of the sample.
func (j *job) alphabet(ctx context.Context) ([]rune, error) {
	seen := map[rune]bool{}
	for r := '!'; r <= '~'; r++ {
		seen[r] = true
	}
	if j.allASCII() {
		return slices.Sorted(maps.Keys(seen)), nil
	}
	err := j.Staged(j.segments, j.StageWorkers(1), nil).Each(ctx, func(rows run.Rows) error {
		for i := range rows.Papers {
			for _, text := range []string{rows.Papers[i].Title, rows.Papers[i].Abstract} {
				for _, r := range text {
					if r >= utf8.RuneSelf {
						seen[r] = true
					}
				}
			}
		}
		return nil
	})
	return slices.Sorted(maps.Keys(seen)), err
}
