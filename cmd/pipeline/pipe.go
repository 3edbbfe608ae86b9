package main

import (
	"context"
	"io"
	"os"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/nightly"
	"paperpipe/internal/storage/table"
	"paperpipe/sinks/export"
	"paperpipe/sinks/report"
)

// A piped run has no rejects/ to point to, so it logs this many of them.
const loggedRejects = 20

// pipeKeyphrase runs keyphrase in a temporary folder, and prints its papers in place of a summary.
func pipeKeyphrase(ctx context.Context, cmd *cobra.Command, o nightly.Options) (_ *report.Result, err error) {
	if cmd.Flags().Changed("output") { // such as a shell's variable that is not set
		return nil, run.Usagef("--output is empty")
	}
	if o.Backfill || o.Rollback {
		return nil, run.Usagef("--backfill and --rollback need --output")
	}
	if o.Output, err = os.MkdirTemp("", "pipeline-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(o.Output)
	result, err := nightly.Run(ctx, o)
	if err != nil {
		return nil, err
	}
	folder, err := export.Open(o.Output)
	if err != nil {
		return nil, err
	}
	log, rejects := o.Console.Logger(), 0
	err = folder.EachReject(func(r *table.Reject) {
		if rejects++; rejects <= loggedRejects {
			log.Warn("rejected "+run.Place(r.SourceFile, r.SourceLine), "id", r.ID, "reason", r.Reason, "detail", r.Detail)
		}
	})
	if err != nil {
		return nil, err
	}
	if rejects > loggedRejects {
		log.Warn("more records were rejected; --output keeps them all", "records", rejects-loggedRejects)
	}
	out := cmd.OutOrStdout()
	cmd.SetOut(io.Discard)
	return result, folder.JSONLines(ctx, out, false)
}
