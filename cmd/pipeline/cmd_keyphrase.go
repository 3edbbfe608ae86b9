package main

import (
	"context"

	"github.com/spf13/cobra"

	"paperpipe/internal/extract"
	"paperpipe/internal/run/nightly"
	"paperpipe/jobs"
	"paperpipe/sinks/report"
)

func newKeyphrase() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "keyphrase",
		Short: "Give papers their keyphrases, and score them if the input has gold phrases",
		Long: `Write a table of papers and a table of their keyphrases. Papers that the output
already holds are skipped, and a revised paper replaces its old rows. Without
--output, print the papers and their phrases as JSON Lines.`,
		Example: `  pipeline run keyphrase --input new-papers.jsonl.gz --output phrases
  cat papers.jsonl | pipeline run keyphrase --input -
  pipeline run keyphrase --input inspec/test.jsonl --output phrases --model taln-ls2n/bart-base-kp20k
  pipeline run keyphrase --input papers.csv --output phrases --model google/flan-t5-small \
      --prompt 'Give keywords for this paper: {title}. {abstract}'`,
	}
	var o nightly.Options
	var withdraw []string
	flags := cmd.Flags()
	inputFlags(cmd, &o.Options)
	modelFlags(cmd, &o.ModelOptions)
	languageFlag(cmd, &o.Language)
	flags.BoolVar(&o.KeepTitleOnly, "keep-title-only", false, "give phrases to a record that has a title and no abstract")
	flags.BoolVar(&o.KeepBoilerplate, "keep-boilerplate", false, "keep headings, copyright lines and both parts of a bilingual abstract")
	minRecordsFlag(cmd, &o.Options)
	flags.BoolVar(&o.Backfill, "backfill", false, "redo papers that another model or other settings did")
	flags.BoolVar(&o.Rollback, "rollback", false, "first put back the rows that the latest backfill replaced")
	flags.StringArrayVar(&withdraw, "withdraw", nil, "remove the papers that this `FILE` lists by id, DOI, PMID or arXiv id, and keep them out; the same as --block")
	blockFlags(cmd, &o.Block, &o.Unblock)
	flags.StringArrayVar(&o.Keep, "keep", nil, "carry this `KEY` of the input, or NAME=PATH, into the papers' extra column (repeatable)")
	deadlineFlag(cmd, &o.Deadline)
	flags.StringVar(&o.Prometheus, "prometheus", "", "also write the run's Prometheus metrics to this `FILE`, even if it fails")
	protocolFlag(cmd, &o.Protocol)
	define(cmd, "task-papers", "N", "", "papers in a worker's task (default: 20000 for an extractor, 1024 for a neural model)", count(1, 100_000, into(&o.TaskPapers)))

	return spreadCommand(cmd, &o.Options, []string{"input"}, func(ctx context.Context) (*report.Result, error) {
		if extract.Handles(o.Model) { // a neural model's buffers are outside the budget
			holdToBudget(o.Memory)
		}
		o.Block, o.Helper = append(o.Block, withdraw...), helperCommand()
		if o.Output == "" {
			return pipeKeyphrase(ctx, cmd, o)
		}
		return jobs.Keyphrase(nightly.WithOptions(ctx, o), jobs.KeyphraseOptions{})
	})
}
