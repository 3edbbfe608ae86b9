package corpus

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"paperpipe/internal/model/words"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/train/example"
)

// wording is the part of examples that has whole words in place of a tokenizer.
type wording struct {
	size       int // of the vocabulary to learn, or 0 for a given one
	vocabulary *words.Vocabulary
	maker      *example.WordMaker
}

// findWords takes --tokenizer as a vocabulary of words if it is one, or is a model or shards that have one.
func (j *examplesJob) findWords(context.Context) error {
	given := j.o.Tokenizer
	if given == "" {
		return nil
	}
	for _, path := range []string{given, filepath.Join(given, words.File), filepath.Join(given, tokenizerDir, words.File)} {
		if _, err := os.Stat(path); filepath.Base(path) != words.File || err != nil && !errors.Is(err, fs.ErrPermission) {
			continue
		}
		v, err := words.Load(path)
		if err != nil {
			return run.Named(fmt.Errorf("--tokenizer: %w", err))
		}
		j.o.Tokenizer, j.words = "", &wording{vocabulary: v}
		break
	}
	return nil
}

// keepWords learns the vocabulary from the training split, unless it was given, and adds it to the output.
func (j *examplesJob) keepWords(ctx context.Context) (err error) {
	w := j.words
	if w == nil {
		return nil
	}
	if w.maker, err = example.NewWordMaker(j.settings); err != nil {
		return err
	}
	all := j.training(0, len(j.segments))
	key := store.Key{
		"the training split": all.fingerprint, "--words": fmt.Sprint(w.size), "the example maker": fmt.Sprint(example.Version),
		"--prompt": j.settings.Prompt, "--normalise": j.settings.Normalise, "--max-source-tokens": fmt.Sprint(j.settings.MaxSource),
	}
	if w.vocabulary != nil {
		key = store.Key{"--tokenizer": w.vocabulary.Digest()}
	}
	return j.Phase("vocab", 0, func(*progress.Meter) error {
		_, files, err := store.Do(j.Store, "the words", key, func(t *store.Task) (_ struct{}, err error) {
			if w.vocabulary == nil {
				if w.vocabulary, err = j.learnWords(ctx, all); err != nil {
					return struct{}{}, err
				}
			}
			return struct{}{}, t.WriteFile(tokenizerDir+"/"+words.File, w.vocabulary.Marshal())
		})
		if err != nil {
			return err
		}
		content, err := vfs.ReadFile(j.Store.Path(files[0]))
		if err != nil {
			return err
		}
		if w.vocabulary, err = words.Parse(content); err != nil {
			return err
		}
		j.files, j.Metrics.VocabSize = append(j.files, files...), w.vocabulary.Size()
		return nil
	})
}

func (j *examplesJob) learnWords(ctx context.Context, from selection) (*words.Vocabulary, error) {
	counter, workers := words.NewCounter(j.TempDir(), j.SortMemory()), j.StageWorkers(1)
	defer counter.Close()
	err := pipeline.Map(from.papers(workers), workers, func(_ context.Context, papers []paper.Paper) (all []string, _ error) {
		for i := range papers {
			all = append(all, j.words.maker.Words(&papers[i])...)
		}
		return all, nil
	}).Each(ctx, counter.Add)
	if err != nil {
		return nil, err
	}
	return counter.Commonest(ctx, j.words.size)
}

func (w *wording) make(papers []paper.Paper) []example.Row {
	rows := make([]example.Row, len(papers))
	for i := range papers {
		rows[i] = w.maker.Make(w.vocabulary, &papers[i])
	}
	return rows
}
