package jobs

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"paperpipe/internal/run"
	"paperpipe/internal/run/corpus"
	"paperpipe/stages"
)

// PrepOptions are the settings of Prep; see the flags of the same names.
type PrepOptions struct {
	Input  string // a file, a folder, a glob or a URL
	Output string
	// Steps get each paper after prep has cleaned it, and before duplicates are removed.
	Steps []stages.Step
	Options
	Keep    []string
	Replace bool

	Language        string
	KeepUnicode     bool // --ascii=false
	KeepBoilerplate bool
	StripPhones     bool
	MinWords        int
	MaxWords        int
	MaxNoise        float64

	Dedup         string
	Decontaminate []string
	Block         []string
	Unblock       []string

	VocabSize   int
	Tokenizer   string
	ShardFormat string
}

// Prep turns papers into cleaned documents, a vocabulary and token shards, as `pipeline run prep` does.
func Prep(ctx context.Context, o PrepOptions) (*Summary, error) {
	common := o.resolve(ctx, o.Input, o.Output)
	if err := o.check(&common); err != nil {
		return nil, run.UsageError{Err: err}
	}
	r, err := run.Start(ctx, "prep", common)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	rules, err := corpus.OpenRules(ctx, r, o.filters(), corpus.HoldOutOnePercent)
	if err != nil {
		return nil, err
	}
	tokenizer, err := corpus.OpenTokenizer(r, o.Tokenizer)
	if err != nil {
		return nil, err
	}

	scanned, err := corpus.Scan(ctx, r, o.cleaning(), o.Steps...)
	if err != nil {
		return nil, err
	}
	if err := corpus.RefuseLostDocuments(ctx, r, scanned, rules); err != nil {
		return nil, err
	}
	decided, err := corpus.Decide(ctx, r, scanned, rules)
	if err != nil {
		return nil, err
	}
	if tokenizer == nil {
		if tokenizer, err = corpus.Vocabulary(ctx, r, decided, o.VocabSize, o.cleaning()); err != nil {
			return nil, err
		}
	}
	files, err := corpus.Write(ctx, r, decided, corpus.Tokens(tokenizer, o.ShardFormat, r.StageWorkers(1)))
	if err != nil {
		return nil, err
	}
	corpus.PurgeRemovedText(r, decided)
	return corpus.Publish(r, decided, files, o.settings(r, tokenizer))
}

// check fills in the defaults, and finds the mistakes that need no file to see.
func (o *PrepOptions) check(common *run.Options) (err error) {
	o.VocabSize, o.ShardFormat = cmp.Or(o.VocabSize, 30_000), cmp.Or(o.ShardFormat, corpus.Parquet)
	switch {
	case len(common.Inputs) == 0 || common.Output == "":
		return errors.New("prep needs an input and an output")
	case o.MaxWords > 0 && o.MinWords > o.MaxWords:
		return errors.New("--min-words is above --max-words, which would reject everything")
	case o.VocabSize < 100 || o.VocabSize > 1<<20:
		return fmt.Errorf("--vocab-size must be from 100 to %d", 1<<20)
	case o.ShardFormat != corpus.Parquet && o.ShardFormat != corpus.Arrow:
		return fmt.Errorf("--shard-format must be parquet or arrow, not %q", o.ShardFormat)
	}
	o.Language, err = stages.ParseLanguage(cmp.Or(o.Language, "en"))
	return cmp.Or(err, common.Keep(o.Keep))
}

func (o *PrepOptions) cleaning() corpus.Cleaning {
	return corpus.Cleaning{Language: o.Language, KeepBoilerplate: o.KeepBoilerplate, CleanOptions: stages.CleanOptions{
		ASCII: !o.KeepUnicode, StripPhones: o.StripPhones, MinWords: o.MinWords, MaxWords: o.MaxWords, MaxNoise: o.MaxNoise,
	}}
}

func (o *PrepOptions) filters() corpus.Filters {
	return corpus.Filters{Dedup: o.Dedup, Decontaminate: o.Decontaminate, Block: o.Block, Unblock: o.Unblock, Replace: o.Replace}
}

// settings are those that affect the output, for the manifest.
func (o *PrepOptions) settings(r *run.Run, t *corpus.Tokenizer) map[string]any {
	settings := map[string]any{
		"language": o.Language, "ascii": !o.KeepUnicode, "strip-phones": o.StripPhones, "keep-boilerplate": o.KeepBoilerplate,
		"min-words": o.MinWords, "max-words": o.MaxWords, "max-noise": o.MaxNoise,
		"vocab-size": o.VocabSize, "tokenizer": t.Digest, "shard-format": o.ShardFormat, "seed": r.Seed,
	}
	if len(o.Steps) > 0 {
		settings["steps"] = run.StepNames(o.Steps)
	}
	return settings
}
