package main

import (
	"github.com/spf13/cobra"

	"paperpipe/internal/run"
	"paperpipe/internal/run/audit"
)

func newVerify() *cobra.Command {
	return &cobra.Command{
		Use:   "verify DIR",
		Short: "Check an output folder against its manifest",
		Long: `Read every file that the manifest lists and compare its size and SHA-256. Also
report tables that the manifest does not list, since a glob would read them.`,
		Example: "  pipeline verify corpus",
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				return run.Usagef("name one output folder")
			}
			return run.Named(audit.Verify(cmd.Context(), cmd.OutOrStdout(), args[0]))
		},
	}
}
