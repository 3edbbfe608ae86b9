package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/progress"
	"paperpipe/internal/storage/store"
	"paperpipe/internal/storage/vfs"
	"paperpipe/sinks/report"
)

func newReport() *cobra.Command {
	return &cobra.Command{
		Use:   "report DIR",
		Short: "Make an output folder's report.html again",
		Long: `Draw report.html from the folder's metrics, manifest and tables, and print its path.
Every job does this as it ends. Use it on a folder that an earlier release wrote,
or whose page was lost. It needs none of the job's inputs.`,
		Example: "  pipeline report corpus",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return run.Usagef("name one output folder")
			}
			err := report.Remake(cmd.Context(), args[0], progress.New(cmd.ErrOrStderr(), false).Logger())
			if errors.Is(err, report.ErrIncomplete) {
				err = fmt.Errorf("%w: %w", errPartial, err)
			} else if err != nil {
				return run.Named(err)
			}
			fmt.Fprintln(cmd.OutOrStdout(), vfs.Display(vfs.Join(args[0], store.ReportFile)))
			return err
		},
	}
}
