package main

import (
	"context"

	"github.com/spf13/cobra"

	"paperpipe/internal/run/eval"
	"paperpipe/sinks/report"
)

func newEval() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Score anyone's predictions against gold keyphrases",
		Long: `Score present, absent and all phrases at 5, 10, M and O, as the SciBART paper does.
Predictions join by id where they have one, and otherwise by line. A count
mismatch is an error.`,
		Example: `  pipeline run eval --gold inspec/test.jsonl --predictions phrases
  pipeline run eval --gold inspec/test.source --predictions hypotheses.txt --output scores`,
	}
	var o eval.Options
	cmd.Flags().StringArrayVar(&o.Inputs, "gold", nil, "`PATH` of labelled documents; a source text file finds its target file (repeatable)")
	cmd.Flags().StringVar(&o.Predictions, "predictions", "", "`PATH` of a keyphrase output folder, JSON Lines, or a line of phrases a document")
	outputFlag(cmd, &o.Options, "folder for metrics.json and each document's scores (default: only print)")
	protocolFlag(cmd, &o.Protocol)
	fieldFlag(cmd, &o.Fields)
	readingFlags(cmd, &o.Encoding, &o.RecordList)
	return jobCommand(cmd, &o.Options, []string{"gold", "predictions"}, func(ctx context.Context) (*report.Result, error) {
		return eval.Run(ctx, o)
	})
}
