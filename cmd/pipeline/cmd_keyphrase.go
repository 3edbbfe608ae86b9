package main

import (
	"context"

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
	modelFlags(cmd, &o.ModelOptions)
	languageFlag(cmd, &o.Language)
	flags.BoolVar(&o.Backfill, "backfill", false, "redo papers that another model or other settings did")
	blockFlags(cmd, &o.Block, &o.Unblock)
	protocolFlag(cmd, &o.Protocol)

	return jobCommand(cmd, &o.Options, []string{"input", "output"}, func(ctx context.Context) (*report.Result, error) {
		if extract.Handles(o.Model) { // a neural model's buffers are outside the budget
			holdToBudget(o.Memory)
		}
		return keyphrase.Run(ctx, o)
	})
}
