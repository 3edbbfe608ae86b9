package main

import (
	"context"
	"os"

	"github.com/spf13/cobra"

	"paperpipe/internal/run/nightly"
)

const helperName = "model-process"

func newHelper() *cobra.Command {
	return &cobra.Command{
		Use: helperName, Short: "Run a model for `pipeline run keyphrase`, which starts this itself", Hidden: true, Args: noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			// A signal to the whole group is the parent's to act on.
			return nightly.Serve(context.WithoutCancel(cmd.Context()), cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}

// helperCommand is nil if this program cannot find itself.
func helperCommand() []string {
	if self, err := os.Executable(); err == nil {
		return []string{self, helperName}
	}
	return nil
}
