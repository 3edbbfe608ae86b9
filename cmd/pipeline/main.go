// Command pipeline takes scientific papers and news from raw dumps to keyphrases.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/storage/store"
)

const (
	exitFailed      = 1
	exitUsage       = 2
	exitPartial     = 3
	exitLocked      = 4
	exitInterrupted = 130
)

// errPartial ends a run that committed all its good work but met bad input.
var errPartial = errors.New("the run is partial")

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	cmd, err := newRoot().ExecuteContextC(ctx)
	if err == nil {
		os.Exit(0)
	}
	code := exitCode(ctx, err)
	switch code {
	case exitInterrupted:
		lastWords(cmd, code, "interrupted; run the same command again to resume")
	case exitUsage:
		lastWords(cmd, code, fmt.Sprintf("%v (see `%s --help`)", err, cmd.CommandPath()))
	default:
		lastWords(cmd, code, err.Error())
	}
	os.Exit(code)
}

func exitCode(ctx context.Context, err error) int {
	switch {
	case errors.Is(err, errPartial):
		return exitPartial
	case ctx.Err() != nil:
		return exitInterrupted
	case errors.Is(err, store.ErrLocked):
		return exitLocked
	case errors.As(err, new(run.UsageError)):
		return exitUsage
	}
	return exitFailed
}

func newRoot() *cobra.Command {
	root := group("pipeline", "From raw dumps of papers and news to token shards, keyphrases and scores",
		group("run", "Run a job", newDemo(), newPrep(), newExamples(), newKeyphrase(), newEval(), newTrain(), newStudy()),
		newFeed(), newRecipes(), newInspect(), newVerify(),
		newExport(), newHelper(), newReport(), newSchedule(), newWorker(), newSetup(), newCheck(), newVersion(), newMan())
	root.Long = root.Short + `.

Results go to standard output, progress and logs to standard error.
Exit codes: 0 done; 1 failed; 2 wrong usage or config; 3 partial, with all good
work committed; 4 another run holds the output; 130 interrupted.`
	root.Example = `  pipeline run demo
  pipeline run prep --input s2orc/metadata --output corpus
  pipeline run keyphrase --input new-papers.jsonl.gz --output phrases`
	root.Version = buildVersion()
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetFlagErrorFunc(func(_ *cobra.Command, err error) error { return run.UsageError{Err: err} })
	return root
}

// group is a command that only holds others.
func group(name, short string, members ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{
		Use: name, Short: short, Args: cobra.ArbitraryArgs, SuggestionsMinimumDistance: 2,
		// Lets a mistyped subcommand be reported as such, rather than as a wrong flag.
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true},
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				cmd.SetOut(cmd.ErrOrStderr())
				_ = cmd.Help()
				return run.Usagef("name a command")
			}
			if near := cmd.SuggestionsFor(args[0]); len(near) > 0 {
				return run.Usagef("unknown command %q; did you mean %q?", args[0], near[0])
			}
			return run.Usagef("unknown command %q", args[0])
		},
	}
	cmd.AddCommand(members...)
	return cmd
}

func noArgs(_ *cobra.Command, args []string) error {
	if len(args) > 0 {
		return run.Usagef("unexpected argument %q; give each path its own flag, and put a glob in quotes", args[0])
	}
	return nil
}
