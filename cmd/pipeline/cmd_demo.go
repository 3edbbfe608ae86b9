package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/sample"
	"paperpipe/internal/storage/table"
	"paperpipe/jobs"
	"paperpipe/sinks/report"
)

func newDemo() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Run prep, keyphrase and eval on the embedded sample",
		Long: `Run prep, keyphrase and eval on a few invented, model-labelled abstracts, into
three folders under --output. It needs no network and no Python.`,
		Example: "  pipeline run demo\n  pipeline run demo --output /tmp/demo",
	}
	var o run.Options
	outputFlag(cmd, &o, "folder to write to (default demo-output)")
	return jobCommand(cmd, &o, nil, func(ctx context.Context) (*report.Result, error) {
		return demo(ctx, cmd.OutOrStdout(), o)
	})
}

// demo prints the results of its first two jobs and returns that of the last.
func demo(ctx context.Context, out io.Writer, common run.Options) (*report.Result, error) {
	dir, err := os.MkdirTemp("", "pipeline-demo-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(dir)
	if err := os.CopyFS(dir, sample.Files); err != nil {
		return nil, err
	}
	labelled := filepath.Join(dir, sample.Labelled)
	step := func(job, input string) run.Options {
		fmt.Fprintf(out, "== %s ==\n", job)
		o := common
		o.Inputs, o.Output = []string{input}, filepath.Join(cmp.Or(o.Output, "demo-output"), job)
		return o
	}
	show := func(result *report.Result, err error) (*report.Result, error) {
		if err == nil {
			err = result.Summary(out)
			fmt.Fprintln(out)
		}
		return result, err
	}

	_, err = show(jobs.Prep(run.WithOptions(ctx, step("prep", dir)), jobs.PrepOptions{VocabSize: 1000}))
	if err != nil {
		return nil, err
	}
	phrases, err := jobs.Keyphrase(run.WithOptions(ctx, step("keyphrase", labelled)), jobs.KeyphraseOptions{Backfill: true})
	if err != nil {
		return nil, err
	}
	if err := showPhrases(out, phrases); err != nil {
		return nil, err
	}
	phrases.Scores = nil // eval shows them next
	if _, err := show(phrases, nil); err != nil {
		return nil, err
	}
	return jobs.Eval(run.WithOptions(ctx, step("eval", labelled)), jobs.EvalOptions{Predictions: phrases.Output})
}

func showPhrases(out io.Writer, result *report.Result) error {
	left := 3
	for _, f := range result.Files {
		if !strings.HasPrefix(f.Path, "papers/") {
			continue
		}
		err := table.Read(f.In(result.Output), func(papers []table.Paper) error {
			for _, p := range papers[:min(left, len(papers))] {
				fmt.Fprintf(out, "%s\n  %s\n\n", p.Title, strings.Join(p.Keyphrases, "; "))
				left--
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}
