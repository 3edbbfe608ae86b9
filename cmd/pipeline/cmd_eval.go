package main

import (
	"context"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/score"
	"paperpipe/jobs"
	"paperpipe/sinks/report"
)

func newEval() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "eval",
		Short: "Score anyone's predictions against gold keyphrases",
		Long: `Score present, absent and all phrases at 5, 10, M and O, as the SciBART paper does:
overall, and for each gold file and field of study.
Predictions join by id where they have one, and otherwise by line. A count
mismatch is an error.`,
		Example: `  pipeline run eval --gold inspec/test.jsonl --predictions phrases
  pipeline run eval --gold inspec/test.source --predictions hypotheses.txt --output scores`,
	}
	var common run.Options
	var predictions string
	var protocol score.Protocol
	cmd.Flags().StringArrayVar(&common.Inputs, "gold", nil, "`PATH` of labelled documents; a source text file finds its target file (repeatable)")
	cmd.Flags().StringVar(&predictions, "predictions", "", "`PATH` of a keyphrase output folder, JSON Lines, or a line of phrases a document")
	outputFlag(cmd, &common, "folder for metrics.json and each document's scores (default: only print)")
	protocolFlag(cmd, &protocol)
	fieldFlag(cmd, &common.Fields)
	readingFlags(cmd, &common.Encoding, &common.RecordList)
	return jobCommand(cmd, &common, []string{"gold", "predictions"}, func(ctx context.Context) (*report.Result, error) {
		return jobs.Eval(run.WithOptions(ctx, common), jobs.EvalOptions{Predictions: predictions, Protocol: string(protocol)})
	})
}
