package train

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"paperpipe/internal/model"
	"paperpipe/internal/model/hub"
	"paperpipe/internal/model/words"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/internal/run"
	"paperpipe/internal/run/corpus"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/internal/storage/vfs"
	"paperpipe/paper"
	"paperpipe/pipeline"
	"paperpipe/train/internal/example"
)

// exampleVocabulary is what examples are spelt in: a tokenizer's pieces, or whole words.
type exampleVocabulary interface {
	encoding(ctx context.Context, r *run.Run, c *corpus.Corpus, s example.Settings) (corpus.Encoding, error)
}

// openVocabulary also tries the settings on it, before any paper is read.
func openVocabulary(ctx context.Context, r *run.Run, o ExampleOptions) (v exampleVocabulary, err error) {
	if _, missing := os.Stat(o.Tokenizer); missing != nil && hub.IsName(o.Tokenizer) {
		if o.Tokenizer, err = model.FetchBase(ctx, o.Tokenizer, false, r.Log); err != nil {
			return nil, fmt.Errorf("--tokenizer: %w", err)
		}
	}
	if o.Normalise == AutoNormalise {
		o.Normalise = normalise.None.Name()
	}
	given, err := findWords(o.Tokenizer)
	if err != nil {
		return nil, run.Named(fmt.Errorf("--tokenizer: %w", err))
	}
	if given != nil || o.Words > 0 {
		v = wholeWords{given, o.Words}
		_, err = example.NewWordMaker(o.Settings)
	} else {
		t, failure := corpus.OpenTokenizer(r, o.Tokenizer)
		if failure != nil {
			return nil, failure
		}
		v = pieces{t}
		_, err = example.NewMaker(t.Tokenizer, o.Settings)
	}
	if err != nil {
		return nil, run.UsageError{Err: err}
	}
	return v, nil
}

// exampleEncoding writes the rows that rowsOf makes.
func exampleEncoding(r *run.Run, s example.Settings, digest string, files []store.File, rowsOf pipeline.Stage[[]paper.Paper, []example.Row]) corpus.Encoding {
	key := store.Key{
		"the tokenizer": digest, "--prompt": s.Prompt, "--normalise": s.Normalise, "the example maker": fmt.Sprint(example.Version),
		"--max-source-tokens": fmt.Sprint(s.MaxSource), "--max-target-tokens": fmt.Sprint(s.MaxTarget),
	}
	write := func(ctx context.Context, to io.Writer, from corpus.Selection, workers int, wrote func(rows, tokens int)) error {
		w := table.NewWriter[example.Row](to)
		made := timing.Map(r.Times, "make examples", from.Papers(workers), workers, rowsOf)
		err := timing.Each(ctx, r.Times, "write examples", made, func(rows []example.Row) error {
			tokens := 0
			for _, row := range rows {
				tokens += len(row.Source) + len(row.Target)
			}
			wrote(len(rows), tokens)
			return w.Write(rows)
		})
		if err != nil {
			return err
		}
		return w.Close()
	}
	return corpus.Encoding{Folder: "examples", Extension: corpus.Parquet, Key: key, Files: files, Write: write}
}

type pieces struct{ *corpus.Tokenizer }

func (t pieces) encoding(_ context.Context, r *run.Run, _ *corpus.Corpus, s example.Settings) (corpus.Encoding, error) {
	var makers sync.Pool
	return exampleEncoding(r, s, t.Digest, t.Files, func(_ context.Context, papers []paper.Paper) (rows []example.Row, err error) {
		maker, warm := makers.Get().(*example.Maker)
		if !warm {
			if maker, err = example.NewMaker(t.Tokenizer.Tokenizer, s); err != nil {
				return nil, err
			}
		}
		defer makers.Put(maker)
		rows = make([]example.Row, len(papers))
		for i := range papers {
			if rows[i], err = maker.Make(&papers[i]); err != nil {
				return nil, fmt.Errorf("%s: %w", run.Place(papers[i].SourceFile, papers[i].SourceLine), err)
			}
		}
		return rows, nil
	}), nil
}

// wholeWords are given, or else so many are learned from the training split.
type wholeWords struct {
	given *words.Vocabulary
	size  int
}

const wordsPath = "tokenizer/" + words.File

// findWords loads --tokenizer if it is a vocabulary of words, or a model or shards that have one.
func findWords(given string) (*words.Vocabulary, error) {
	for _, path := range []string{given, filepath.Join(given, words.File), filepath.Join(given, wordsPath)} {
		if _, err := os.Stat(path); given != "" && filepath.Base(path) == words.File && (err == nil || errors.Is(err, fs.ErrPermission)) {
			return words.Load(path)
		}
	}
	return nil, nil
}

func (w wholeWords) encoding(ctx context.Context, r *run.Run, c *corpus.Corpus, s example.Settings) (e corpus.Encoding, err error) {
	maker, err := example.NewWordMaker(s)
	if err != nil {
		return e, err
	}
	key := store.Key{
		"the training split": c.Training().Fingerprint, "--words": fmt.Sprint(w.size), "the example maker": fmt.Sprint(example.Version),
		"--prompt": s.Prompt, "--normalise": s.Normalise, "--max-source-tokens": fmt.Sprint(s.MaxSource),
	}
	if w.given != nil {
		key = store.Key{"--tokenizer": w.given.Digest()}
	}
	var files []store.File
	err = r.Phase("vocab", 0, func(*progress.Meter) error {
		_, files, err = store.Do(r.Store, "the words", key, func(t *store.Task) (_ struct{}, err error) {
			v := w.given
			if v == nil {
				if v, err = w.learn(ctx, r, c.Training(), maker); err != nil {
					return struct{}{}, err
				}
			}
			return struct{}{}, t.WriteFile(wordsPath, v.Marshal())
		})
		return err
	})
	if err != nil {
		return e, err
	}
	content, err := vfs.ReadFile(r.Store.Path(files[0]))
	if err != nil {
		return e, err
	}
	v, err := words.Parse(content)
	if err != nil {
		return e, err
	}
	r.Metrics.VocabSize = v.Size()
	return exampleEncoding(r, s, v.Digest(), files, func(_ context.Context, papers []paper.Paper) ([]example.Row, error) {
		rows := make([]example.Row, len(papers))
		for i := range papers {
			rows[i] = maker.Make(v, &papers[i])
		}
		return rows, nil
	}), nil
}

func (w wholeWords) learn(ctx context.Context, r *run.Run, from corpus.Selection, maker *example.WordMaker) (*words.Vocabulary, error) {
	counter, workers := words.NewCounter(r.TempDir(), r.SortMemory()), r.StageWorkers(1)
	defer counter.Close()
	err := pipeline.Map(from.Papers(workers), workers, func(_ context.Context, papers []paper.Paper) (all []string, _ error) {
		for i := range papers {
			all = append(all, maker.Words(&papers[i])...)
		}
		return all, nil
	}).Each(ctx, counter.Add)
	if err != nil {
		return nil, err
	}
	return counter.Commonest(ctx, w.size)
}
