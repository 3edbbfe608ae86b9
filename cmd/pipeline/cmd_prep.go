package main

import (
	"context"
	"math"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/corpus"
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
	var o corpus.Options
	flags := cmd.Flags()
	inputFlags(cmd, &o.Options)
	languageFlag(cmd, &o.Language)
	flags.BoolVar(&o.Clean.ASCII, "ascii", true, "fold text to ASCII; --ascii=false keeps Unicode")
	flags.BoolVar(&o.Clean.StripPhones, "strip-phones", false, "remove phone numbers too")
	define(cmd, "min-words", "N", "", "reject shorter abstracts", count(0, math.MaxInt32, into(&o.Clean.MinWords)))
	define(cmd, "max-words", "N", "", "reject longer abstracts", count(0, math.MaxInt32, into(&o.Clean.MaxWords)))
	define(cmd, "max-noise", "X", "", "reject abstracts with more OCR noise, from 0 to 1", share(into(&o.Clean.MaxNoise)))
	choiceFlag(cmd, &o.Dedup, "dedup", "which duplicates to remove", corpus.DedupExact, corpus.DedupNear, corpus.DedupNone)
	decontaminateFlag(cmd, &o.Decontaminate)
	blockFlags(cmd, &o.Block, &o.Unblock)
	define(cmd, "vocab-size", "N", "30000", "pieces in the vocabulary", count(100, 1<<20, into(&o.VocabSize)))
	flags.StringVar(&o.Tokenizer, "tokenizer", "", "use the tokenizer at this `PATH` instead of training one")
	choiceFlag(cmd, &o.ShardFormat, "shard-format", "format of the token shards", corpus.Parquet, corpus.Arrow)

	return spreadCommand(cmd, &o.Options, []string{"input", "output"}, func(ctx context.Context) (*report.Result, error) {
		if o.Clean.MaxWords > 0 && o.Clean.MinWords > o.Clean.MaxWords {
			return nil, run.Usagef("--min-words is above --max-words, which would reject everything")
		}
		holdSteady(o.Memory, o.Workers)
		return corpus.Run(ctx, o)
	})
}
