package main

import (
	"context"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/nightly"
	"paperpipe/internal/run/stream"
	"paperpipe/internal/storage/table"
	"paperpipe/jobs"
	"paperpipe/sinks/export"
	"paperpipe/sinks/report"
	"paperpipe/sources"
)

// wholeRunFlags mean nothing for one line, so with them a piped run answers when its input ends.
var wholeRunFlags = []string{"block", "withdraw", "unblock", "deadline", "prometheus", "min-records"}

// pipeKeyphrase prints the papers of a run that has no folder, in place of a summary.
func pipeKeyphrase(ctx context.Context, cmd *cobra.Command, o nightly.Options) (*report.Result, error) {
	if cmd.Flags().Changed("output") { // such as a shell's variable that is not set
		return nil, run.Usagef("--output is empty")
	}
	if o.Backfill || o.Rollback {
		return nil, run.Usagef("--backfill and --rollback need --output")
	}
	out := cmd.OutOrStdout()
	cmd.SetOut(io.Discard)
	if !slices.Equal(o.Inputs, []string{"-"}) {
		return printWhole(ctx, o, out)
	}
	if i := slices.IndexFunc(wholeRunFlags, cmd.Flags().Changed); i >= 0 {
		o.Console.Logger().Info("answering when the input ends, because of --" + wholeRunFlags[i])
		return printWhole(ctx, o, out)
	}
	return answerLines(ctx, o, out)
}

// answerLines loads the model while it waits for the first line, so that a wrong
// option fails at once. If the input is in another format it gives that up.
func answerLines(ctx context.Context, o nightly.Options, out io.Writer) (*report.Result, error) {
	streaming, cancel := context.WithCancel(ctx)
	defer cancel()
	detected := make(chan io.Reader, 1)
	go func(in io.Reader, reading sources.Options) {
		all, isLines := stream.Detect(in, reading)
		if !isLines {
			cancel()
		}
		detected <- all
	}(o.Stdin, sources.Options{Fields: o.Fields, Encoding: o.Encoding, RecordList: o.RecordList})

	s, err := nightly.OpenStream(streaming, o)
	if err != nil && streaming.Err() == nil {
		return nil, err
	}
	select {
	case o.Stdin = <-detected:
	case <-ctx.Done():
	}
	if streaming.Err() == nil {
		defer s.Close()
		return s.Serve(ctx, o.Stdin, out)
	} else if s != nil {
		s.Close()
	}
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	o.Console.Logger().Info("answering when the input ends, because it is not plain JSON Lines")
	return printWhole(ctx, o, out)
}

// printWhole runs the job in a temporary folder, and exports that.
func printWhole(ctx context.Context, o nightly.Options, out io.Writer) (_ *report.Result, err error) {
	if o.Output, err = os.MkdirTemp("", "pipeline-"); err != nil {
		return nil, err
	}
	defer os.RemoveAll(o.Output)
	result, err := jobs.Keyphrase(nightly.WithOptions(ctx, o), jobs.KeyphraseOptions{})
	if err != nil {
		return nil, err
	}
	log, rejects := o.Console.Logger(), 0
	for _, file := range result.Files {
		if !strings.HasPrefix(file.Path, "rejects/") {
			continue
		}
		err := table.Read(file.In(o.Output), func(rows []table.Reject) error {
			for _, r := range rows {
				if rejects++; rejects <= stream.LoggedRejects {
					log.Warn("rejected "+run.Place(r.SourceFile, r.SourceLine), "id", r.ID, "reason", r.Reason, "detail", r.Detail)
				}
			}
			return nil
		})
		if err != nil {
			return nil, err
		}
	}
	if rejects > stream.LoggedRejects {
		log.Warn("more records were rejected; --output keeps them all", "records", rejects-stream.LoggedRejects)
	}
	return result, export.Write(ctx, o.Output, export.Options{}, out)
}
