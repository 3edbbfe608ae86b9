package main

import (
	"context"

	"github.com/spf13/cobra"

	"paperpipe/internal/model/words"
	"paperpipe/internal/run/corpus"
	"paperpipe/sinks/report"
	"paperpipe/train"
)

func newExamples() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "examples",
		Short: "Turn labelled papers into fine-tuning shards for a tokenizer",
		Long: `Write each labelled paper as a generator's source and target, and as a tagger's
words and BIO tags. The output is what 'run train' and 'feed' take.`,
		Example: `  pipeline run examples --input kp20k/train.jsonl --valid kp20k/valid.jsonl --decontaminate kp20k/test.jsonl \
      --tokenizer facebook/bart-base --output kp20k-bart
  pipeline run examples --input labelled.csv --tokenizer corpus --normalise none --output cased
  pipeline run examples --input labelled.csv --words 50000 --prompt '{title} {abstract}' --output for-settrans`,
	}
	var o train.ExampleOptions
	flags := cmd.Flags()
	inputFlags(cmd, &o.Options)
	flags.StringVar(&o.Tokenizer, "tokenizer", "", "the model's tokenizer: a hub `NAME`, a folder, or prep's output")
	define(cmd, "words", "N", "", "in place of a tokenizer, learn the N commonest whole words, for a generator that copies", count(1, words.MaxWords, into(&o.Words)))
	validFlag(cmd, &o.Valid)
	flags.StringVar(&o.Prompt, "prompt", train.DefaultPrompt, "a generator's input `TEMPLATE`")
	choiceFlag(cmd, &o.Normalise, "normalise", "a benchmark's lower-cased form, or none for cased text", train.AutoNormalise, "kp20k", "kptimes", "none")
	define(cmd, "max-source-tokens", "N", "1024", "cut longer papers", count(8, train.MaxTokens, into(&o.MaxSource)))
	define(cmd, "max-target-tokens", "N", "128", "drop the phrases that do not fit", count(4, train.MaxTokens, into(&o.MaxTarget)))
	choiceFlag(cmd, &o.Dedup, "dedup", "which duplicates to remove", corpus.DedupExact, corpus.DedupNear, corpus.DedupNone)
	decontaminateFlag(cmd, &o.Decontaminate)
	blockFlags(cmd, &o.Block, &o.Unblock)

	return jobCommand(cmd, &o.Options, []string{"input", "output"}, func(ctx context.Context) (*report.Result, error) {
		holdToBudget(o.Memory)
		return train.Examples(ctx, o)
	})
}

func validFlag(cmd *cobra.Command, target *[]string) {
	cmd.Flags().StringArrayVar(target, "valid", nil, "`PATH` of validation papers (default: hold out some of the input)")
}
