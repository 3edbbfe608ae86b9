package main

import (
	"github.com/spf13/cobra"

	"paperpipe/internal/run/progress"
	"paperpipe/train"
)

func newCheck() *cobra.Command {
	var o train.CheckOptions
	cmd := &cobra.Command{
		Use:   "check",
		Short: "Test that a GPU, or the CPU, trains and serves every kind of neural model",
		Long: `Train every family briefly from random weights, resume one, serve each, and compare
with the CPU. Then measure pre-training, fine-tuning and decoding beside plain PyTorch
and transformers: at BART-base's size on a GPU, and in small on the CPU. It makes its
own data, and needs the network only for what 'pipeline setup --trainer' installs. The
report is a Markdown table. A failure makes the exit code 1, but the other checks go on.`,
		Example: "  pipeline check --device cuda > report.md\n  pipeline check --device cpu",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			o.Console = progress.New(cmd.ErrOrStderr(), false)
			return train.Check(cmd.Context(), o, cmd.OutOrStdout())
		},
	}
	choiceFlag(cmd, &o.Device, "device", "what to check", "cuda", "cpu")
	pythonFlag(cmd, &o.Python)
	runtimeFlag(cmd, &o.Runtime)
	return cmd
}
