package main

import (
	"math"
	"os"
	"strconv"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"paperpipe/internal/model/copier"
	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/train"
)

func newFeed() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "feed",
		Short: "Stream training batches to standard output, as Arrow IPC",
		Long: `Shuffle, pack, noise and pad the shards of prep or examples. Step N depends only
on the shards, the flags and N, and has the same rows on any number of ranks.`,
		Example: `  pipeline feed --input corpus --batch 2048 --micro-batch 32 --rank 0 --ranks 8 --steps 250000 | python train.py
  pipeline feed --input kp20k-bert --objective tagging --batch 32 --epochs 10 --start-step 4000 > batches.arrows`,
		Args: noArgs,
	}
	const far = math.MaxInt32
	var c train.FeedOptions
	var quiet bool
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&c.Input, "input", "", "`DIR` that prep or examples wrote")
	choiceFlag(cmd, &c.Split, "split", "the split to stream", "train", "valid", "test")
	choiceFlag(cmd, &c.Objective, "objective", "auto is infill for prep's shards and seq2seq for examples, or copy if those are of whole words",
		"auto", "infill", "seq2seq", "tagging", "masked", "copy", "hierarchy", "set")
	define(cmd, "batch", "N", "32", "rows in a step, over all ranks", count(1, 1<<16, into(&c.Batch)))
	define(cmd, "micro-batch", "N", "", "most rows in a record batch (default: a rank's share)", count(0, 1<<16, into(&c.MicroBatch)))
	define(cmd, "rank", "N", "0", "whose stream this is, from 0", count(0, 1<<16, into(&c.Rank)))
	define(cmd, "ranks", "N", "1", "how many streams share each step", count(1, 1<<16, into(&c.Ranks)))
	define(cmd, "start-step", "N", "0", "the first step to stream", count(0, far, into(&c.StartStep)))
	define(cmd, "steps", "N", "", "stop before this step", count(1, far, into(&c.Steps)))
	define(cmd, "epochs", "N", "1", "stop after this epoch, unless --steps is given", count(1, far, into(&c.Epochs)))
	flags.Uint64Var(&c.Seed, "seed", 0, "seed of the order and the noise")
	define(cmd, "limit", "N", "", "use only the first N rows", count(0, math.MaxInt64, into(&c.Limit)))
	define(cmd, "max-source-tokens", "N", "", "pack or cut inputs to this (default 512; 464 for masked)", count(4, train.MaxTokens, into(&c.MaxSource)))
	define(cmd, "max-target-tokens", "N", "", "cut targets to this (default 128; 48 for masked)", count(4, train.MaxTokens, into(&c.MaxTarget)))
	define(cmd, "max-phrases", "N", "20", "most phrases in a row of hierarchy, and the slots in one of set", count(1, copier.MaxPhrases, into(&c.MaxPhrases)))
	define(cmd, "max-phrase-words", "N", "6", "hierarchy and set leave out longer phrases", count(1, copier.MaxPhrases, into(&c.MaxPhraseWords)))
	define(cmd, "decoder-start", "ID", "", "the decoder's first token (default: by the tokenizer)", count(0, far, optional(&c.DecoderStart)))
	define(cmd, "mask-ratio", "X", "", "share of tokens to hide (default 0.3; 0.8 for masked)", share(optional(&c.MaskRatio)))
	define(cmd, "span-mean", "X", "3.5", "mean length of an infilled span", func(text string) (err error) {
		c.Noise.SpanMean, err = strconv.ParseFloat(text, 64)
		return err
	})
	define(cmd, "random-share", "X", "0.1", "share of spans, or of masked's target, that becomes a random token", share(into(&c.Noise.RandomShare)))
	flags.StringVar(&c.Cache, "cache", "", "`DIR` for the index of the shards (default: your cache)")
	define(cmd, "memory", "SIZE", "256MB", "memory budget for making the index", memorySize(&c.Memory))
	flags.BoolVar(&quiet, "quiet", false, "log only warnings and errors")
	var config string
	flags.StringVar(&config, "config", "", "YAML `FILE` with flags' names as keys; flags win")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if config != "" {
			if err := applyConfig(flags, config); err != nil {
				return run.UsageError{Err: err}
			}
		}
		if c.Input == "" {
			return run.Usagef("--input is required")
		}
		if f, ok := cmd.OutOrStdout().(*os.File); ok && term.IsTerminal(int(f.Fd())) {
			return run.Usagef("the stream is binary; pipe it into a program or a file")
		}
		c.Log = progress.New(cmd.ErrOrStderr(), quiet).Logger()
		holdToBudget(c.Memory)
		return train.Feed(cmd.Context(), cmd.OutOrStdout(), c)
	}
	return cmd
}
