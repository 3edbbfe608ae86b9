package main

import (
	"math"
	"strings"

	"github.com/spf13/cobra"

	"paperpipe/internal/extract"
	"paperpipe/internal/model"
	"paperpipe/internal/model/copier"
	"paperpipe/internal/run/nightly"
	"paperpipe/stages/keyphrase"
)

// modelFlags adds the flags that choose a model and say how to run it.
func modelFlags(cmd *cobra.Command, o *nightly.ModelOptions) {
	flags := cmd.Flags()
	flags.StringVar(&o.Model, "model", "builtin", "`NAME` of a built-in model ("+strings.Join(keyphrase.Names(), ", ")+"), a folder, or a hub name")
	_ = cmd.RegisterFlagCompletionFunc("model", cobra.FixedCompletions(keyphrase.Names(), cobra.ShellCompDirectiveDefault))
	flags.StringVar(&o.Select, "select", "", "rank the model's phrases together with a ranker's and a bank's, by the `FOLDER` that train --recipe select made")
	_ = cmd.MarkFlagDirname("select")
	define(cmd, "top-k", "N", "", "keep at most N phrases a paper; 0 for all (default: the model's cut-off)", count(0, math.MaxInt32, optional(&o.TopK)))
	define(cmd, "min-score", "X", "", "keep phrases that score at least X (default: the model's cut-off)", share(optional(&o.MinScore)))
	flags.StringVar(&o.Vocabulary, "vocabulary", "", "also give each paper its concepts from the thesaurus in this `FILE`")
	flags.StringVar(&o.Exclude, "exclude", "", "never offer the phrases in this `FILE`, one a line")
	flags.StringVar(&o.Encoder, "encoder", "", "folder or hub `NAME` of the encoder of "+strings.Join(extract.EmbedderNames(), ", ")+" (default "+extract.DefaultEncoder+")")
	flags.StringArrayVar(&o.Frequencies, "frequencies", nil, "take an extractor's document frequencies from the corpus at this `PATH`")
	flags.StringVar(&o.Generator.Prompt, "prompt", "", "a generator's input `TEMPLATE`, with {title} and {abstract}")
	define(cmd, "max-output-tokens", "N", "", "most tokens that a generator writes for a paper", count(1, 1<<16, into(&o.Generator.MaxOutputTokens)))
	define(cmd, "exclusion-window", "N", "", "ExHiRD starts no phrase with the first word of one of the last N (default: the model's own)",
		count(0, copier.MaxPhrases, optional(&o.Generator.ExclusionWindow)))
	choiceFlag(cmd, &o.Generator.Precision, "precision", "a neural model's arithmetic: int8 is faster on the CPU, and fp16 on a GPU", "fp32", "int8", "fp16")
	choiceFlag(cmd, &o.Generator.Device, "device", "where a neural model runs", "cpu", "cuda")
	define(cmd, "batch", "N", "", "most papers in a neural model at once (default: 32 a worker up to 256, or 128 on a GPU)", count(1, model.MaxBatch, into(&o.Generator.Batch)))
	runtimeFlag(cmd, &o.Generator.Runtime)
}
