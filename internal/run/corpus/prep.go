// Package corpus turns a corpus into cleaned documents, a vocabulary and token shards.
//
//	scan:   read -> repair -> language -> strip, fold -> staged papers and keys
//	decide: blocked ids, test-set overlap, duplicates, splits -> verdicts
//	vocab:  count the words of a sample of the training split -> BPE
//	write:  staged papers and verdicts -> tokenize -> shards
//
// All of it is published by one commit at the end. The examples job is the same
// for labelled papers, with fine-tuning shards in place of token shards.
package corpus

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"paperpipe/internal/run"
	"paperpipe/internal/run/timing"
	"paperpipe/internal/storage/store"
	"paperpipe/sinks/report"
	"paperpipe/sources"
	"paperpipe/stages"
)

// Options are prep's settings; see the flags of the same names.
type Options struct {
	run.Options
	Language      string
	Clean         stages.CleanOptions
	Dedup         string
	Decontaminate []string
	Block         []string
	Unblock       []string
	VocabSize     int
	Tokenizer     string
	ShardFormat   string
}

// The values of Dedup and ShardFormat, and the names of the splits.
const (
	DedupNone  = "none"
	DedupExact = "exact"
	DedupNear  = "near"

	Parquet = "parquet"
	Arrow   = "arrow"

	train = "train"
	valid = "valid"
	test  = "test"
)

// job is one run of prep. Each phase fills in what the next needs.
type job struct {
	*run.Run
	o        Options
	blocked  run.BlockList
	testSets []*sources.Input
	heldOut  func(kept int64) (test, valid int) // the sizes of those splits

	inputs   []run.Scanned
	segments []*run.Segment
	decision decision
	tokens   *tokenizing
	cores    cores
	ahead    *headStart   // if there is one
	files    []store.File // everything to publish
}

// Run runs prep.
func Run(ctx context.Context, o Options) (*report.Result, error) {
	var err error
	if o.Language, err = stages.ParseLanguage(o.Language); err != nil {
		return nil, run.UsageError{Err: err}
	}
	run, err := run.Start(ctx, "prep", o.Options)
	if err != nil {
		return nil, err
	}
	defer run.Close()

	j := &job{Run: run, o: o, heldOut: onePercent, cores: make(cores, max(o.Workers, 1))}
	defer func() {
		if j.ahead != nil {
			j.ahead.end()
		}
	}()
	for _, step := range []func(context.Context) error{j.load, j.scan, j.decide, j.guard, j.vocabulary, j.write} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	return j.publish(j.settings())
}

func (j *job) publish(settings map[string]any) (*report.Result, error) {
	change := j.Store.Replace(j.files)
	change.Settings = settings
	for _, in := range j.inputs {
		change.Inputs = append(change.Inputs, in.Input)
	}
	return j.Finish(change)
}

// load opens what the flags name, so that a mistake shows before hours of work.
func (j *job) load(ctx context.Context) (err error) {
	if len(j.o.Decontaminate) > 0 {
		if j.testSets, err = j.TestSets(ctx, j.o.Decontaminate); err != nil {
			return err
		}
	}
	if j.o.Tokenizer != "" {
		if err := j.reuseTokenizer(); err != nil {
			return err
		}
	}
	j.blocked, err = j.BlockList(j.o.Block, j.o.Unblock)
	j.files = append(j.files, j.blocked.Files...)
	return err
}

// cleaning is what the scan depends on.
type cleaning struct {
	Language string
	stages.CleanOptions
}

var scanKind = run.NewScanKind("prep scan", func(c cleaning) (store.Key, []stages.Stage) {
	return store.Key{
			"--language": c.Language, "--ascii": fmt.Sprint(c.ASCII), "--strip-phones": fmt.Sprint(c.StripPhones),
			"--min-words": fmt.Sprint(c.MinWords), "--max-words": fmt.Sprint(c.MaxWords), "--max-noise": fmt.Sprint(c.MaxNoise),
		}, []stages.Stage{
			timing.Named("repair", stages.Repair()), timing.Named("language", stages.Language(c.Language)),
			timing.Named("clean", stages.Clean(c.CleanOptions)),
		}
})

func (j *job) scan(ctx context.Context) (err error) {
	if j.inputs, err = scanKind.Scan(ctx, j.Run, cleaning{j.o.Language, j.o.Clean}); err != nil {
		return err
	}
	j.segments = run.Segments(j.inputs)
	if j.o.Clean.ASCII && !j.allASCII() {
		j.Log.Warn("folding strips accents and spares papers in scripts such as Chinese; --ascii=false keeps all text as it is")
	}

	before := j.Store.Manifest().Inputs
	same := func(a store.Input, b run.Scanned) bool { return a == b.Input }
	if len(before) > 0 && !slices.EqualFunc(before, j.inputs, same) {
		j.Log.Warn("the input differs from the last run's: documents may move between splits, " +
			"and the vocabulary may change unless --tokenizer fixes it")
	}
	return nil
}

// guard refuses an empty result. It is more likely a drive that is not mounted,
// or a wrong flag, than a wish to replace a corpus with nothing.
func (j *job) guard(context.Context) error {
	records := j.Metrics.Records
	holdsDocuments := slices.ContainsFunc(j.Store.Manifest().Files, func(f store.File) bool {
		return f.Rows > 0 && strings.HasPrefix(f.Path, "documents/")
	})
	switch {
	case records.Read == 0 && len(j.Metrics.Problems) == 0:
		return errors.New("the input has no records, so the output was left as it is; check --input")
	case records.Kept == 0 && holdsDocuments:
		return fmt.Errorf("none of %d records was kept (rejected: %s), so the output was left as it is", records.Read, records.Why())
	case records.Kept == 0:
		j.Log.Warn("no record was kept; rejects/ says why")
	}
	return nil
}

// settings are those that affect the output, for the manifest.
func (j *job) settings() map[string]any {
	c := j.o.Clean
	return map[string]any{
		"language": j.o.Language, "ascii": c.ASCII, "strip-phones": c.StripPhones,
		"min-words": c.MinWords, "max-words": c.MaxWords, "max-noise": c.MaxNoise,
		"dedup": j.o.Dedup, "decontaminate": j.decision.TestSets,
		"vocab-size": j.o.VocabSize, "tokenizer": j.tokens.digest, "shard-format": j.o.ShardFormat,
		"seed": j.Seed, "limit": j.Limit, "field": j.Fields,
	}
}
