package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"paperpipe/internal/jobs/train"
	"paperpipe/internal/report"
)

func newTrain() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "train",
		Short: "Fit a model to your labelled papers",
		Long: `Train a model and write a folder that --model takes. The ranker recipe fits the
built-in kind of model, on the CPU and without Python.`,
		Example: `  pipeline run train --recipe ranker --input labelled.jsonl --decontaminate test.jsonl --output my-ranker
  pipeline run keyphrase --model my-ranker --input new-papers.jsonl --output phrases`,
	}
	var o train.Options
	define(cmd, "recipe", "NAME", "", "what to train: "+train.Ranker, func(name string) error {
		if o.Recipe = name; name != train.Ranker {
			return fmt.Errorf("this version has one recipe, %s", train.Ranker)
		}
		return nil
	})
	_ = cmd.RegisterFlagCompletionFunc("recipe", cobra.FixedCompletions([]string{train.Ranker}, cobra.ShellCompDirectiveNoFileComp))
	inputFlags(cmd, &o.Options)
	decontaminateFlag(cmd, &o.Decontaminate)
	return jobCommand(cmd, &o.Options, []string{"recipe", "input", "output"}, func(ctx context.Context) (*report.Result, error) {
		return train.Run(ctx, o)
	})
}
