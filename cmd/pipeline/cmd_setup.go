package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"paperpipe/internal/extract"
	"paperpipe/internal/model"
	"paperpipe/internal/run/progress"
	"paperpipe/train"
)

func newSetup() *cobra.Command {
	var library, device string
	var withTrainer bool
	var models []string
	cmd := &cobra.Command{
		Use:   "setup",
		Short: "Install ONNX Runtime and download models ahead of time",
		Long: `Put what neural models need into your cache now, so that later runs need no
network. Jobs do the same on first use.`,
		Example: "  pipeline setup\n  pipeline setup --model google/flan-t5-small\n  pipeline setup --trainer",
		Args:    noArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			log := progress.New(cmd.ErrOrStderr(), false).Logger()
			path, err := model.Options{Runtime: library, Device: device, Log: log}.Library(cmd.Context())
			if err != nil {
				return err
			}
			fmt.Fprintln(cmd.OutOrStdout(), "ONNX Runtime:", path)
			if withTrainer {
				python, err := train.Python(cmd.Context(), device, log)
				if err != nil {
					return err
				}
				fmt.Fprintln(cmd.OutOrStdout(), "Python:", python)
			}
			for _, name := range models {
				folder := "nothing to download"
				neural, err := neuralPart(name)
				if err == nil && neural != "" {
					folder, err = model.Fetch(cmd.Context(), neural, log)
				}
				if err != nil {
					return err
				}
				fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", name, folder)
			}
			return nil
		},
	}
	runtimeFlag(cmd, &library)
	cmd.Flags().BoolVar(&withTrainer, "trainer", false, "also make the Python environment that 'run train' uses")
	choiceFlag(cmd, &device, "device", "cuda installs the builds for a GPU, though this machine may have none", "auto", "cuda")
	cmd.Flags().StringArrayVar(&models, "model", nil, "also download the model of this hub `NAME` (repeatable)")
	return cmd
}

// neuralPart returns the neural model that a value of --model runs on, if any.
func neuralPart(name string) (string, error) {
	switch {
	case extract.IsEmbedder(name):
		return extract.DefaultEncoder, nil
	case extract.IsSelector(name):
		base, err := extract.SelectorBase(name)
		if base == nil {
			return "", err
		}
		return base.Location, err
	case extract.Handles(name):
		return "", nil
	}
	return name, nil
}
