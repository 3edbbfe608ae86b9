package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/corpus"
	"paperpipe/jobs"
	"paperpipe/sinks/report"
)

func newPrep() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "prep",
		Short: "Turn a corpus into cleaned documents, a vocabulary and token shards",
		Long: `Read a corpus, drop title-only and foreign records, clean the text, remove
duplicates, hold out valid and test splits, train a BPE vocabulary and write shards.
Layout and compression are recognised from content. A rerun does only what is missing.`,
		Example: `  pipeline run prep --input s2orc/metadata --output corpus
  pipeline run prep --input 'dumps/*.jsonl.gz' --output corpus --dedup near --decontaminate kp20k/test.jsonl
  pipeline run prep --input news --output news-corpus --tokenizer corpus/tokenizer --shard-format arrow`,
	}
	var common run.Options
	var o jobs.PrepOptions
	var ascii bool
	flags := cmd.Flags()
	inputFlags(cmd, &common)
	minRecordsFlag(cmd, &common)
	flags.BoolVar(&o.Replace, "replace", false, "allow a run that drops documents of the existing corpus, or its decontamination")
	flags.StringArrayVar(&o.Keep, "keep", nil, "carry this `KEY` of the input, or NAME=PATH, into the documents' extra column (repeatable)")
	languageFlag(cmd, &o.Language)
	flags.BoolVar(&ascii, "ascii", true, "fold text to ASCII; --ascii=false keeps Unicode")
	flags.BoolVar(&o.KeepBoilerplate, "keep-boilerplate", false, "keep headings, copyright lines and both parts of a bilingual abstract")
	flags.BoolVar(&o.StripPhones, "strip-phones", false, "remove phone numbers too")
	define(cmd, "min-words", "N", "", "reject shorter abstracts", count(0, math.MaxInt32, into(&o.MinWords)))
	define(cmd, "max-words", "N", "", "reject longer abstracts", count(0, math.MaxInt32, into(&o.MaxWords)))
	define(cmd, "max-noise", "X", "", "reject abstracts with more OCR noise, from 0 to 1", share(into(&o.MaxNoise)))
	choiceFlag(cmd, &o.Dedup, "dedup", "which duplicates to remove", corpus.DedupExact, corpus.DedupNear, corpus.DedupNone)
	decontaminateFlag(cmd, &o.Decontaminate)
	blockFlags(cmd, &o.Block, &o.Unblock)
	define(cmd, "vocab-size", "N", "30000", "pieces in the vocabulary", count(100, 1<<20, into(&o.VocabSize)))
	flags.StringVar(&o.Tokenizer, "tokenizer", "", "use the tokenizer at this `PATH` instead of training one")
	choiceFlag(cmd, &o.ShardFormat, "shard-format", "format of the token shards", corpus.Parquet, corpus.Arrow)

	return spreadCommand(cmd, &common, []string{"input", "output"}, func(ctx context.Context) (*report.Result, error) {
		o.KeepUnicode = !ascii
		holdSteady(common.Memory, common.Workers)
		return jobs.Prep(run.WithOptions(ctx, common), o)
	})
}

func minRecordsFlag(cmd *cobra.Command, o *run.Options) {
	define(cmd, "min-records", "N", "", "fail, leaving the output as it is, if the input has fewer records", count(0, math.MaxInt64, into(&o.MinRecords)))
}
