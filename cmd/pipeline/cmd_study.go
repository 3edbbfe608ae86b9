package main

import (
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"paperpipe/internal/run"
	"paperpipe/internal/run/nightly"
	"paperpipe/sinks/report"
	"paperpipe/train"
)

func newStudy() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "study",
		Short: "Train and score a grid of recipes, sizes and seeds, and make its tables and figures",
		Long: `Run the cells of the study file given as --config, and write tables, figures and a report.
Finished cells are skipped, a stopped one resumes, and one that fails does not stop the rest.
A study file may be as short as this, and may also have these flags' names as keys:

  train: labelled/train.jsonl
  test: labelled/test.jsonl
  seeds: [1, 2, 3]
  systems:
    yake:
    ranker:
    small T5: {recipe: t5, base: google-t5/t5-small, set: {epochs: 3}}`,
		Example: `  pipeline run study --config mine.yaml --dry-run
  pipeline run study --config mine.yaml --output compared --jobs 2
  pipeline run study --config studies/table-1.yaml --data /mnt/data --device cuda --only 'BART-base'`,
	}
	var o train.StudyOptions
	o.Build = buildVersion()
	var dryRun bool
	flags := cmd.Flags()
	outputFlag(cmd, &o.Options.Options, "folder for the tables, figures and report; running again resumes")
	flags.StringVar(&o.Data, "data", "", "the `DIR` that the file's paths of papers start at (default: the current one)")
	flags.StringVar(&o.Cells, "cells", "", "keep models and predictions in this `DIR`, which studies can share (default: cells, in the output)")
	flags.BoolVar(&dryRun, "dry-run", false, "list the cells, their estimated cost and the missing inputs, and write nothing")
	flags.StringArrayVar(&o.Only, "only", nil, "run only this system or cell, and what it needs; `NAME` may have * (repeatable)")
	flags.BoolVar(&o.NoRun, "no-run", false, "run no cell, and make the tables of those that are finished")
	define(cmd, "jobs", "N", "1", "cells to run at once, which share --workers and --memory", count(1, maxWorkers, into(&o.Jobs)))
	flags.StringArrayVar(&o.Set, "set", nil, "override a setting of every neural recipe, as `KEY=VALUE` (repeatable)")
	choiceFlag(cmd, &o.Device, "device", "where to train; auto takes a GPU if there is one, and cuda predicts on it too", "auto", "cpu", "cuda")
	define(cmd, "processes", "N", "1", "processes of each training, one for each GPU", count(1, 1024, into(&o.Processes)))
	define(cmd, "gflops", "N", "60", "the speed that --dry-run estimates with", count(1, 1<<30, into(&o.GFLOPS)))
	protocolFlag(cmd, &o.Protocol)
	pythonFlag(cmd, &o.Python)
	runtimeFlag(cmd, &o.Runtime)

	// The study file is the config file, with more keys. It is read here, and so not again.
	cmd.PreRunE = func(cmd *cobra.Command, _ []string) error {
		path := flags.Lookup("config").Value.String()
		if path == "" {
			return run.Usagef("--config is required: it names the study file")
		}
		if err := loadStudy(&o, path, flags); err != nil {
			return err
		}
		return flags.Set("config", "")
	}
	jobCommand(cmd, &o.Options.Options, nil, func(ctx context.Context) (*report.Result, error) {
		if dryRun {
			o.DryRun = cmd.OutOrStdout()
			cmd.SetOut(io.Discard)
		}
		return train.Study(ctx, o)
	})
	flags.Lookup("config").Usage = "the study `FILE`; flags win over it"
	flags.Lookup("limit").Usage = "score only the first N papers of each test or validation set"
	flags.Lookup("seed").Usage = "seed of the bootstrap, and of training if the file gives no seeds (default 0)"
	return cmd
}

// loadStudy lets a study file set the study's flags, and checks those that it gives to keyphrase and prep.
func loadStudy(o *train.StudyOptions, path string, own *pflag.FlagSet) error {
	predict := &cobra.Command{}
	modelFlags(predict, new(nightly.ModelOptions))
	return o.Load(path,
		train.Flags{
			Names: flagNames(own, "config", "help"),
			Set:   func(name string, value *yaml.Node) error { return setFlag(own, name, value) },
		},
		// Flags that name other files are left out, since a cell would not notice their change.
		checkedFlags(predict.Flags(), "model", "select", "frequencies", "onnxruntime"),
		train.Flags{
			Names: []string{"language", "ascii", "strip-phones", "min-words", "max-words", "max-noise", "dedup", "vocab-size", "shard-format"},
			Set:   checkedFlags(newPrep().Flags()).Set,
		},
	)
}

func flagNames(flags *pflag.FlagSet, but ...string) (names []string) {
	flags.VisitAll(func(f *pflag.Flag) {
		if !slices.Contains(but, f.Name) {
			names = append(names, f.Name)
		}
	})
	return names
}

// checkedFlags tries values on the flags of a command that is never run.
func checkedFlags(flags *pflag.FlagSet, but ...string) train.Flags {
	return train.Flags{Names: flagNames(flags, but...), Set: func(name string, value *yaml.Node) error {
		if err := flags.Lookup(name).Value.Set(value.Value); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		return nil
	}}
}
