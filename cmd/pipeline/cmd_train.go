package main

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/sinks/report"
	"paperpipe/train"
)

// neuralFlags are those that only a recipe with PyTorch has a use for.
var neuralFlags = []string{"size", "set", "device", "processes", "nodes", "node-rank", "rendezvous", "python", "restart", "force-resume"}

func newTrain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Pre-train or fine-tune a model",
		Long: `Train a model and write a folder that --model takes. 'pipeline recipes' lists what
can be trained. The input is labelled papers or the output of 'run examples', and for
pre-training the output of 'run prep'. A stopped run resumes from its last checkpoint.`,
		Example: `  pipeline run train --recipe t5 --base google-t5/t5-small --input labelled.jsonl --output my-t5
  pipeline run train --recipe scibart-pretrain --input corpus --output scibart --device cuda --processes 8
  pipeline run train --recipe tagger-bert-crf --size tiny --set steps=200 --input labelled.jsonl --output trial
  pipeline run train --recipe ranker --input labelled.jsonl --decontaminate test.jsonl --output my-ranker`,
	}
	var o train.Options
	var size string
	flags := cmd.Flags()
	flags.StringVar(&o.Recipe, "recipe", "", "what to train: a `NAME` from 'pipeline recipes', or a YAML file")
	_ = cmd.RegisterFlagCompletionFunc("recipe", cobra.FixedCompletions(recipeNames(), cobra.ShellCompDirectiveDefault))
	inputFlags(cmd, &o.Options)
	validFlag(cmd, &o.Valid)
	decontaminateFlag(cmd, &o.Decontaminate)
	recipeFlags(cmd, &o.Choice, &size)
	flags.StringVar(&o.Ranker, "ranker", "", "for select: build on builtin or on the ranker in this `FOLDER`, and train none")
	choiceFlag(cmd, &o.Device, "device", "where to train; auto takes a GPU if there is one", "auto", "cpu", "cuda")
	define(cmd, "processes", "N", "1", "processes on this machine, one for each GPU", count(1, 1024, into(&o.Processes)))
	define(cmd, "nodes", "N", "1", "machines that train together", count(1, 1024, into(&o.Nodes)))
	define(cmd, "node-rank", "N", "0", "which machine this is; number 0 writes the output", count(0, 1023, into(&o.NodeRank)))
	flags.StringVar(&o.Rendezvous, "rendezvous", "", "where the machines meet: `HOST:PORT` of number 0, or a file:// URL")
	flags.BoolVar(&o.Restart, "restart", false, "discard the folder's checkpoint, and replace a model of other settings")
	flags.BoolVar(&o.ForceResume, "force-resume", false, "go on from the checkpoint though the settings changed")
	pythonFlag(cmd, &o.Python)
	runtimeFlag(cmd, &o.Runtime)

	return jobCommand(cmd, &o.Options, []string{"recipe", "input", "output"}, func(ctx context.Context) (*report.Result, error) {
		o.Tiny = size == "tiny"
		unused := []string{"ranker"}
		switch o.Recipe {
		case train.Ranker:
			unused = append([]string{"ranker", "base", "valid"}, neuralFlags...)
		case train.Select:
			unused = neuralFlags
		}
		if i := slices.IndexFunc(unused, flags.Changed); i >= 0 {
			return nil, run.Usagef("--%s does not apply to recipe %s", unused[i], o.Recipe)
		}
		return train.Run(ctx, o)
	})
}

func recipeFlags(cmd *cobra.Command, c *train.Choice, size *string) {
	choiceFlag(cmd, size, "size", "the paper's model, or a small one from random weights", "paper", "tiny")
	cmd.Flags().StringVar(&c.Base, "base", "", "start from this hub `NAME` or folder instead of the recipe's")
	cmd.Flags().StringArrayVar(&c.Set, "set", nil, "override a setting of the recipe, as `KEY=VALUE` (repeatable)")
}

func pythonFlag(cmd *cobra.Command, target *string) {
	cmd.Flags().StringVar(target, "python", "", "train with the Python at this `PATH` (or set PIPELINE_PYTHON)")
}
