package corpus

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"

	"paperpipe/internal/model"
	"paperpipe/internal/model/hub"
	"paperpipe/internal/phrase/normalise"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/staged"
	"paperpipe/internal/storage/store"
	"paperpipe/paper"
	"paperpipe/sinks/report"
	"paperpipe/sources"
	"paperpipe/stages"
	"paperpipe/train/example"
)

// AutoNormalise picks the news benchmark's normaliser for news, and the scientific one otherwise.
const AutoNormalise = "auto"

// ExampleOptions are the settings of examples; see the flags of the same names.
type ExampleOptions struct {
	run.Options
	example.Settings
	Tokenizer     string
	Words         int
	Valid         []string
	Dedup         string
	Decontaminate []string
	Block         []string
	Unblock       []string
}

// examplesJob is prep with a given tokenizer, a lighter scan, and examples in place of tokens.
type examplesJob struct {
	*job
	settings example.Settings
	valid    []*sources.Input
	given    []selection // the papers of valid, once staged
	makers   sync.Pool
	words    *wording // nil unless whole words stand in place of a tokenizer
}

// Examples turns labelled papers into fine-tuning shards.
//
//	scan:   read -> repair -> staged papers and keys
//	decide: as in prep; a twin of a validation paper counts as contaminated
//	vocab:  for whole words, count those of the training split
//	write:  normalise -> present and absent -> targets and tags -> shards
func Examples(ctx context.Context, o ExampleOptions) (*report.Result, error) {
	switch {
	case o.Tokenizer == "" && o.Words == 0:
		return nil, run.Usagef("--tokenizer is required, or else --words")
	case o.Tokenizer != "" && o.Words > 0:
		return nil, run.Usagef("give --tokenizer or --words, not both")
	}
	run, err := run.Start(ctx, "examples", o.Options)
	if err != nil {
		return nil, err
	}
	defer run.Close()
	j := &examplesJob{settings: o.Settings, job: &job{Run: run, heldOut: validationShare, o: Options{
		Tokenizer: o.Tokenizer, Dedup: o.Dedup, Decontaminate: o.Decontaminate, Block: o.Block, Unblock: o.Unblock,
	}}}
	if o.Words > 0 {
		j.words = &wording{size: o.Words}
	}
	findValid := func(ctx context.Context) error { return j.findValid(ctx, o.Valid) }
	for _, step := range []func(context.Context) error{
		j.fetchTokenizer, j.findWords, j.load, findValid, j.check, j.scan, j.decide, j.guard, j.stageValid, j.chooseNormaliser, j.keepWords, j.write,
	} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	validInputs, err := j.DescribeAll(j.valid)
	if err != nil {
		return nil, err
	}
	return j.publish(map[string]any{
		"prompt": j.settings.Prompt, "normalise": j.settings.Normalise,
		"max-source-tokens": j.settings.MaxSource, "max-target-tokens": j.settings.MaxTarget,
		"tokenizer": j.digest(), "valid": validInputs, "dedup": o.Dedup,
		"decontaminate": j.decision.TestSets[:len(j.testSets)-len(j.valid)], "limit": j.Limit, "field": j.Fields,
	})
}

// digest tells tokenizers apart.
func (j *examplesJob) digest() string {
	if j.words != nil {
		return j.words.vocabulary.Digest()
	}
	return j.tokens.digest
}

// validationShare holds out a twentieth of the papers, at least one and at most 2,000.
func validationShare(kept int64) (test, valid int) { return 0, int(min(2000, max(kept/20, 1), kept/2)) }

func (j *examplesJob) fetchTokenizer(ctx context.Context) (err error) {
	if _, missing := os.Stat(j.o.Tokenizer); missing != nil && hub.IsName(j.o.Tokenizer) {
		if j.o.Tokenizer, err = model.FetchBase(ctx, j.o.Tokenizer, false, j.Log); err != nil {
			return fmt.Errorf("--tokenizer: %w", err)
		}
	}
	return nil
}

func (j *examplesJob) findValid(ctx context.Context, paths []string) (err error) {
	if len(paths) == 0 {
		return nil
	}
	if j.valid, err = j.Discover(ctx, paths, j.Fields); err != nil {
		return fmt.Errorf("--valid: %w", err)
	}
	if len(j.valid) == 0 {
		return run.Usagef("--valid: no papers found in %q", paths)
	}
	j.testSets = append(j.testSets, j.valid...)
	j.heldOut = func(int64) (test, valid int) { return 0, 0 }
	return nil
}

// check tries the settings on the tokenizer before any paper is read.
func (j *examplesJob) check(context.Context) (err error) {
	trial := j.settings
	if trial.Normalise == AutoNormalise {
		trial.Normalise = normalise.None.Name()
	}
	if j.words != nil {
		_, err = example.NewWordMaker(trial)
	} else {
		_, err = example.NewMaker(j.tokens.Tokenizer, trial)
	}
	if err != nil {
		return run.UsageError{Err: err}
	}
	return nil
}

var labelled = stages.Check(func(p *paper.Paper) (reason, detail string) {
	if len(p.Gold) == 0 {
		return "no_keyphrases", "the record has no gold keyphrases"
	}
	return "", ""
})

func (j *examplesJob) scan(ctx context.Context) (err error) {
	j.inputs, err = j.Scan(ctx, store.Key{}, timing.Named("repair", stages.Repair()), labelled)
	j.segments = run.Segments(j.inputs)
	return err
}

// stageValid reads --valid whole, so that losses of different runs compare.
func (j *examplesJob) stageValid(ctx context.Context) error {
	if j.Metrics.Records.Kept == 0 {
		return fmt.Errorf("no paper is left to learn from (rejected: %s); give --input papers with gold keyphrases", j.Metrics.Records.Why())
	}
	if len(j.valid) == 0 {
		return nil
	}
	key := store.Key{"--valid": store.Fingerprint([]any{j.decision.TestSets, j.Fields, sources.Version, staged.Version})}
	count, files, err := store.Do(j.Store, "the validation papers", key, func(t *store.Task) (count int64, err error) {
		file, err := t.Create("")
		if err != nil {
			return 0, err
		}
		err = sources.ReadInputs(j.valid, 0, 1).Then(1, stages.Repair()).Then(1, run.Whole).Each(ctx, func(b paper.Batch) error {
			count += int64(len(b.Papers))
			_, err := file.Write(staged.Papers.Encode(b.Papers))
			return err
		})
		return count, err
	})
	if err != nil {
		return fmt.Errorf("--valid: %w", err)
	}
	j.Metrics.Records.Read += count
	j.Metrics.Records.Kept += count
	j.given = []selection{j.stagedSplit(valid, files[0])}
	return nil
}

var errEnough = errors.New("enough")

// chooseNormaliser goes by the first paper, since one model reads one form of text.
func (j *examplesJob) chooseNormaliser(ctx context.Context) error {
	if j.settings.Normalise != AutoNormalise {
		return nil
	}
	err := j.Staged(j.segments, 1, nil).Each(ctx, func(rows run.Rows) error {
		if len(rows.Papers) == 0 {
			return nil
		}
		j.settings.Normalise = normalise.For(&paper.Paper{News: rows.Papers[0].News}).Name()
		return errEnough
	})
	if errors.Is(err, errEnough) {
		return nil
	}
	return err
}

func (j *examplesJob) write(ctx context.Context) error {
	heldOut := func(ctx context.Context) ([]selection, error) {
		if j.given != nil {
			return j.given, nil
		}
		return j.heldOutSplits(ctx, valid)
	}
	return j.writeShards(ctx, heldOut, j.exampleShard)
}

func (j *examplesJob) exampleShard(name string, from selection, meter *progress.Meter) shard {
	s := shard{
		path: fmt.Sprintf("examples/split=%s/%s.parquet", from.split, name), split: from.split,
		key: store.Key{
			"its documents": from.fingerprint, "the tokenizer": j.digest(),
			"--prompt": j.settings.Prompt, "--normalise": j.settings.Normalise, "the example maker": fmt.Sprint(example.Version),
			"--max-source-tokens": fmt.Sprint(j.settings.MaxSource), "--max-target-tokens": fmt.Sprint(j.settings.MaxTarget),
		},
	}
	s.write = func(ctx context.Context, t *store.Task, workers int) (tokens int64, err error) {
		err = run.WriteTable(t, s.path, func(write func([]example.Row) error) error {
			made := timing.Map(j.Times, "make examples", from.papers(workers), workers, j.make)
			return timing.Each(ctx, j.Times, "write examples", made, func(rows []example.Row) error {
				for _, row := range rows {
					tokens += int64(len(row.Source) + len(row.Target))
				}
				meter.Add(int64(len(rows)), len(rows))
				return write(rows)
			})
		})
		return tokens, err
	}
	return s
}

func (j *examplesJob) make(_ context.Context, papers []paper.Paper) (rows []example.Row, err error) {
	if j.words != nil {
		return j.words.make(papers), nil
	}
	maker, warm := j.makers.Get().(*example.Maker)
	if !warm {
		if maker, err = example.NewMaker(j.tokens.Tokenizer, j.settings); err != nil {
			return nil, err
		}
	}
	defer j.makers.Put(maker)
	rows = make([]example.Row, len(papers))
	for i := range papers {
		if rows[i], err = maker.Make(&papers[i]); err != nil {
			return nil, fmt.Errorf("%s: %w", run.Place(papers[i].SourceFile, papers[i].SourceLine), err)
		}
	}
	return rows, nil
}
