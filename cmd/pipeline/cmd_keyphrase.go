package main

import (
	"context"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"paperpipe/internal/extract"
	"paperpipe/internal/jobs/keyphrase"
	"paperpipe/internal/report"
)

func newKeyphrase() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "keyphrase",
		Short: "Give papers their keyphrases, and score them if the input has gold phrases",
		Long: `Write a table of papers and a table of their keyphrases. Papers that the output
already holds are skipped, and a revised paper replaces its old rows.`,
		Example: `  pipeline run keyphrase --input new-papers.jsonl.gz --output phrases
  pipeline run keyphrase --input inspec/test.jsonl --output phrases --model taln-ls2n/bart-base-kp20k
  pipeline run keyphrase --input papers.csv --output phrases --model google/flan-t5-small \
      --prompt 'Give keywords for this paper: {title}. {abstract}'`,
	}
	var o keyphrase.Options
	flags := cmd.Flags()
	inputFlags(cmd, &o.Options)
	flags.StringVar(&o.Model, "model", "builtin", "`NAME` of a built-in model ("+strings.Join(extract.Names(), ", ")+"), a folder, or a hub name")
	_ = cmd.RegisterFlagCompletionFunc("model", cobra.FixedCompletions(extract.Names(), cobra.ShellCompDirectiveDefault))
	define(cmd, "top-k", "N", "", "keep at most N phrases a paper; 0 for all (default: the model's cut-off)", count(0, math.MaxInt32, optional(&o.TopK)))
	define(cmd, "min-score", "X", "", "keep phrases that score at least X (default: the model's cut-off)", share(optional(&o.MinScore)))
	languageFlag(cmd, &o.Language)
	flags.BoolVar(&o.Backfill, "backfill", false, "redo papers that another model or other settings did")
	blockFlags(cmd, &o.Block, &o.Unblock)
	protocolFlag(cmd, &o.Protocol)
	flags.StringArrayVar(&o.Frequencies, "frequencies", nil, "take an extractor's document frequencies from the corpus at this `PATH`")
	flags.StringVar(&o.Generator.Prompt, "prompt", "", "a generator's input `TEMPLATE`, with {title} and {abstract}")
	define(cmd, "max-output-tokens", "N", "", "most tokens that a generator writes for a paper", count(1, 1<<16, into(&o.Generator.MaxOutputTokens)))
	choiceFlag(cmd, &o.Generator.Precision, "precision", "a neural model's arithmetic; this version has fp32", "fp32", "int8", "fp16")
	choiceFlag(cmd, &o.Generator.Device, "device", "where a neural model runs; this version has cpu", "cpu", "cuda")
	runtimeFlag(cmd, &o.Generator.Runtime)

	return jobCommand(cmd, &o.Options, []string{"input", "output"}, func(ctx context.Context) (*report.Result, error) {
		if extract.Handles(o.Model) { // a neural model's buffers are outside the budget
			holdToBudget(o.Memory)
		}
		return keyphrase.Run(ctx, o)
	})
}
