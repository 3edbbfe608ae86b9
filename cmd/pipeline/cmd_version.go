package main

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"

	"paperpipe/internal/extract"
	"paperpipe/internal/extract/bank"
	"paperpipe/internal/extract/ranker"
	"paperpipe/internal/model"
	"paperpipe/internal/model/copier"
	"paperpipe/internal/model/ortlib"
	"paperpipe/internal/model/words"
	"paperpipe/internal/run"
	"paperpipe/internal/run/metrics"
	"paperpipe/internal/run/nightly"
	"paperpipe/internal/run/nightly/ledger"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/table"
	"paperpipe/train"
)

func newVersion() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the build, and the format versions that it reads",
		Args:  noArgs,
		Run: func(cmd *cobra.Command, _ []string) {
			out := cmd.OutOrStdout()
			fmt.Fprintf(out, "pipeline %s (%s, %s/%s, ONNX Runtime %s)\nreads formats up to:\n",
				buildVersion(), runtime.Version(), runtime.GOOS, runtime.GOARCH, ortlib.Version)
			for _, format := range []struct {
				name    string
				version int
			}{
				{"manifest.json", store.FormatVersion},
				{"metrics.json", metrics.Version},
				{"tables", table.Version},
				{"blocklist.json", run.BlockListVersion},
				{"pipeline.json", model.SettingsVersion},
				{words.File, words.Version},
				{"copying models", copier.Version},
				{"ranker.bin", ranker.FormatVersion},
				{"bank.bin", bank.FormatVersion},
				{"selectors", extract.SelectorVersion},
				{"checkpoints", train.CheckpointVersion},
				{"study files", train.StudyFileVersion},
				{"a study's cells", train.StudyCellVersion},
				{"the ledger", ledger.Version},
				{"the quarantine", nightly.QuarantineVersion},
				{"workers' tasks", run.BatchVersion},
				{"_work", store.WorkVersion},
			} {
				fmt.Fprintf(out, "  %-15s %d\n", format.name, format.version)
			}
		},
	}
}

// buildVersion is what the Go tool stamped: a tag, or a date and a commit.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
